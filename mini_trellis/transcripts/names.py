"""Makes the name that a person gave a session searchable, as a step that takes no turn number.

A title that the agent generated is not made searchable: it would take the place of the answer among the hits.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from mini_trellis.transcripts.model import COMMAND, DIALOGUE, NAME_LEAD, USER, Session, Turn
from mini_trellis.transcripts.source import Item, Json
from mini_trellis.transcripts.timeline import checksum

_LONGEST_CHARS = 200
_STEM_CHARS = 5
_WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]{3,}"
_ASCII_WORD = r"\w{3,}"  # The ranges above take 2 ms to compile.


def renamed(state: Json, name: object, time: float | None) -> list[Turn]:
    """Returns the step for a name that the format marks as the person's. Some hosts write the same one many times."""
    if not isinstance(name, str) or not name.strip() or state.get("name") == checksum(name):
        return []
    state["name"] = checksum(name)
    return [Turn(USER, NAME_LEAD + name.strip(), time, COMMAND)]


def with_own_name(items: Iterable[Item], names: Mapping[str, str] | None = None) -> Iterator[Item]:
    """Adds a step for each session's title, in a format that does not say who gave it. `names` go before titles.

    A generated title repeats the first exchange, so one that has mostly other words is taken for the person's. The
    step follows that exchange.
    """
    key, name, requests = "", None, 0
    first_exchange: list[Turn] = []
    for item in items:
        if isinstance(item, Session):
            if item.id != key:
                yield from _if_new(name, first_exchange)
                key, name, requests, first_exchange = item.id, None, 0, []
            name = (names or {}).get(key) or item.title or name
        elif requests < 2:
            requests += item.role == USER and item.kind == DIALOGUE
            if requests < 2:
                first_exchange.append(item)
            else:
                yield from _if_new(name, first_exchange)
                first_exchange = []
        yield item
    yield from _if_new(name, first_exchange)


def _if_new(name: str | None, turns: list[Turn]) -> list[Turn]:
    if not name or len(name) > _LONGEST_CHARS or not turns:
        return []
    said = " ".join(turn.text for turn in turns).lower()
    words = re.findall(_ASCII_WORD if name.isascii() else _WORD, name.lower())
    new = sum(word[:_STEM_CHARS] not in said for word in words)
    return renamed({}, name, turns[-1].time) if new and 2 * new >= len(words) else []
