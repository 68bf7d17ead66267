"""Decides whether a prompt has a match that is worth adding to the agent's context unasked."""

import re
from math import isclose

from mini_trellis.indexers.text.analysis import WORDS, fold
from mini_trellis.indexers.text.passages import TurnPassage
from mini_trellis.recall.core.exchanges import is_the_persons
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.parser import ParsedQuery
from mini_trellis.recall.ranking.candidates import merged
from mini_trellis.recall.ranking.matches import Match
from mini_trellis.transcripts.model import COMMAND, ERROR

_LONGEST_TOPIC = 700  # bytes. A prompt opens with what it wants; the rest is a plan or a log
_SHORTEST_TOPIC = 12
_OPENING_WORDS = 20
# A prompt with little information, counted in words that no passage has, leans on what was just said.
_LEAST_INFORMATION = 1.4
_LEAST_IF_WHOLE = 1.0  # when a passage has all of it, and it is more than a pair of words
_LONG_PROMPT = 8  # terms that name a topic
_SHORT_SHARE = 2 / 3  # of a short prompt's information, which the passage must hold
_LONG_SHARE = 0.45  # of a long one's
_LEAST_SHARE = 0.385  # of a long one's, when its session is about the prompt too...
_SHARE_WITH_THEME = 0.6  # ...so that the two shares add up to this

# A slash command's name, a host's placeholder, and the folders of an absolute path, which every session has.
_NO_TOPIC = r"\A/[\w:-]+(?!\S)|\[(?:Image|Pasted text) #[^\]\n]*\]|(?<![\w:/.])(?:~|[A-Z]:)?(?:[/\\][\w.-]+)+[/\\]"
# Model-written: the words for steering an agent through the routine of any task.
_CHORES = frozenset(
    """
    add address all applicable back batch branch change changes check code comment comments commit commits committed
    continue create done everything fix fixed fixes git go good help issue issues latest lets main master merge merged
    new next open out pr proceed pull push rebase result results review right run see start step steps sure take task
    test tests thanks theres try up update wait work works yeah yes yup
    代码 任务 修复 修改 分支 合并 好的 完成 审查 帮我 开始 执行 推送 提交 更新 检查 步骤 测试 看看 继续 评论
    谢谢 运行
    """.split()
)


def topic_of(prompt: str) -> str:
    """Returns what to search for, or nothing for a bare slash command or a word of assent."""
    topic = re.sub(_NO_TOPIC, " ", prompt.strip().encode()[:_LONGEST_TOPIC].decode(errors="ignore")).strip()
    return topic if len(topic.encode()) >= _SHORTEST_TOPIC else ""


def sure_match(query: ParsedQuery, ranked: list[Match]) -> Match | None:
    """Returns the best match if it is about the prompt's topic, and not only about the same chore.

    A short prompt must be matched nearly whole. No passage has most of a long one, so less is needed, and less again
    when the rest of the session is about it too.
    """
    best = next((match for match in ranked if _says_something(match, query)), None)
    topics = [term for term in query.subjects if term.text not in _CHORES]
    information = sum(term.information for term in topics)
    if not best or information < _LEAST_IF_WHOLE * query.unique_word:
        return None
    found = merged(best.terms, best.corrects.candidate.present if best.corrects else {})
    share = sum(term.information * min(found.get(term, 0.0) / weights.INFLECTION, 1) for term in topics) / information
    if information < _LEAST_INFORMATION * query.unique_word and not (len(topics) > 2 and isclose(share, 1)):
        return None
    is_long = len(topics) >= _LONG_PROMPT
    if best.strong and share >= (_LONG_SHARE if is_long else _SHORT_SHARE):
        return best
    theme = (best.asked or best).signals.surroundings / weights.SESSION_THEME
    is_about_it = share >= _LEAST_SHARE and share + theme >= _SHARE_WITH_THEME
    return best if is_long and is_about_it and isinstance(best.candidate.passage, TurnPassage) else None


def _says_something(match: Match, query: ParsedQuery) -> bool:
    """Rules out raw commands and errors, "let me check", and the prompt itself where nothing answered it."""
    passage = match.candidate.passage
    is_unanswered = isinstance(passage, TurnPassage) and is_the_persons(passage) and not match.reply
    if is_unanswered and _opening(topic_of(passage.text)) == _opening(query.text):
        return False
    return passage.kind not in (COMMAND, ERROR) and not match.narrates


def _opening(text: str) -> list[str]:
    return WORDS.analyze(fold(text))[:_OPENING_WORDS]
