"""Recognises a query that has no topic, and only asks what happened at some time or where the work stopped."""

import re
from typing import NamedTuple

from mini_trellis.recall.query.dates import Period, split_period
from mini_trellis.recall.query.wordlists import ENGLISH_STOP_WORDS

_LONGEST_REQUEST = 100  # characters
_ASKING_WORDS = ENGLISH_STOP_WORDS | frozenset(
    """
    accomplish accomplished again all anything catch change changed changes conversation conversations discuss discussed
    done everything far get give go going got happen happened happening last latest leave left off ok okay pick please
    previous progress recap remind session sessions show since stop stopped summarise summarize summary talk talked tell
    things time today up work worked working
    """.split()
)
_ASKING_IN_CHINESE = (
    "我们|咱们|总结|回顾|进展|进度|工作|事情|什么|哪些|哪里|哪儿|地方|一下|以来|进行|完成|讨论|发生|继续|内容|告诉|来着"
    "|上一次|上次|上回|之前|刚才|会话|对话|[我你都在做干搞弄聊改忙停说到哪啥了的些过有是吗呢吧啊请帮从]"
)
# Without a time, one of these must show that the words are not keywords.
_LEFT_OFF = (
    r"\b(leave|left) off\b|\bwhere (were|was|did|had) (we|i)\b|\b(we|i|you)( \w+){0,2} (doing|working on)\b"
    r"|\b(we|i|you)\b.* last\b|\bcatch me up\b|\blast (session|time|conversation)\b"
    r"|(上一?次|上回|之前|刚才).*[做干搞弄聊改忙停进说]|[做干搞弄聊停行]到哪"
)


class RecapRequest(NamedTuple):
    """A request for a recap of a period or, when that is None, of the latest work."""

    period: Period | None


def recap_request(query: str, now: float) -> RecapRequest | None:
    """Returns the request if the query is one, such as "what did we do yesterday" or "上次做到哪了"."""
    if len(query) > _LONGEST_REQUEST or '"' in query:
        return None
    rest, time = split_period(query.lower(), now)
    words = "".join(each if each.isalnum() else " " for each in rest).split()
    if any(word not in _ASKING_WORDS for word in words if word.isascii()):
        return None
    chinese = "".join(word for word in words if not word.isascii())
    if not set(chinese) <= set(_ASKING_IN_CHINESE):  # Most queries end here, and compile no pattern.
        return None
    if chinese and re.sub(_ASKING_IN_CHINESE, "", chinese):
        return None
    if time:
        is_open_ended = "since" in query.lower() or "以来" in chinese
        return RecapRequest((time.period[0], now) if is_open_ended else time.period)
    return RecapRequest(None) if re.search(_LEFT_OFF, " ".join(words)) else None
