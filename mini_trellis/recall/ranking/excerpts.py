"""Cutting the excerpt of a match: the part of its passage that answers, with its request or its answer."""

from typing import NamedTuple

from mini_trellis.recall.ranking.candidates import Candidate
from mini_trellis.recall.ranking.choice import GAP, choose, without_fields
from mini_trellis.recall.ranking.matches import Match
from mini_trellis.recall.ranking.units import Unit, split_units
from mini_trellis.transcripts.model import COMMAND

EXCERPT_CHARS = 400

_REPLY = "\nassistant: "
_SHORTEST_PART = 60


class Excerpt(NamedTuple):
    """The text to show. `at` is the offset of its best part in the passage; `whole` says that nothing was cut."""

    text: str
    at: int
    whole: bool


def excerpt_of(match: Match, limit: int = EXCERPT_CHARS) -> Excerpt:
    """Cuts a match's excerpt. A request or error comes with its answer, and an answer with the request if needed."""
    candidate, has_room = match.candidate, limit >= 3 * _SHORTEST_PART
    if match.reply and has_room:
        reply = cut_excerpt(match.reply, limit - len(_REPLY) - min(len(candidate.lowered), limit * 2 // 5))
        own = cut_excerpt(candidate, limit - len(_REPLY) - len(reply.text))
        reply = cut_excerpt(match.reply, limit - len(_REPLY) - len(own.text))
        return Excerpt(own.text + _REPLY + reply.text, own.at, own.whole and reply.whole)
    if match.lead and has_room:
        lead = f"user: {cut_excerpt(match.lead, limit // 3).text}{_REPLY}"
        own = cut_excerpt(candidate, limit - len(lead))
        return own._replace(text=lead + own.text)
    return cut_excerpt(candidate, limit)


def cut_excerpt(candidate: Candidate, limit: int = EXCERPT_CHARS) -> Excerpt:
    """Cuts the part of one passage that answers best, in at most `limit` characters."""
    text = candidate.passage.text
    units = without_fields(split_units(text, is_code=candidate.passage.kind == COMMAND), candidate)
    if not units:
        return Excerpt("", 0, True)
    chosen = choose(units, candidate, limit - 2)  # room for an ellipsis at each end
    best = units[chosen[0]]
    starts = [span.start for spans in candidate.spans.values() for span in spans if best.start <= span.start < best.end]
    at = min(starts, default=best.end - len(text[best.start : best.end].lstrip()))
    if len(best.text) > limit - 2 * (len(units) > 1):
        return Excerpt(_around(text, best, at, limit), at, False)
    while len(joined := _join(text, units, chosen)) > limit and len(chosen) > 1:
        chosen.pop()
    return Excerpt(joined, at, len(chosen) == len(units))


def _join(text: str, units: list[Unit], chosen: list[int]) -> str:
    """Puts the chosen units together in their own order, with an ellipsis wherever some are left out."""
    pieces: list[str] = []
    previous = -1
    for number in sorted(chosen):
        unit = units[number]
        if number != previous + 1:
            pieces.append(GAP if pieces else "…")
        elif pieces:
            between = text[units[previous].start : unit.start]
            between = between[len(between.rstrip()) :]
            pieces.append("\n" if "\n" in between else between[:1])
        pieces.append(unit.text)
        previous = number
    return "".join(pieces) + ("…" if previous < len(units) - 1 else "")


def _around(text: str, unit: Unit, at: int, limit: int) -> str:
    """Cuts a unit that is too long by itself around its first match."""
    start = max(unit.start, min(at - limit // 4, unit.end - limit + 2))
    if start > unit.start and (space := text.find(" ", start, at)) >= 0:
        start = space + 1
    shown = " ".join(text[start : unit.end].split())
    end = shown.rfind(" ", limit * 3 // 4, limit - 1) if len(shown) > limit - 2 else -1  # Chinese may have no space.
    return "…" * (start > 0) + shown[: limit - 2 if end < 0 else end] + "…"
