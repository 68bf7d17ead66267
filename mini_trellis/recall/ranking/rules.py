"""Finding a rule or a preference that the person stated, though they never called it one."""

from mini_trellis.recall.core.cues import is_go_ahead, states_rule
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.parser import ParsedQuery
from mini_trellis.recall.query.vocabulary import Vocabulary

_NAMES = (
    *("prefer", "rule", "convention", "policy", "policies", "want"),
    *("偏好", "规则", "规矩", "约定", "习惯", "喜欢", "要求", "希望", "倾向"),
)
_PERSON = ("the user ", "maintainer", "用户")
_WISHES = ("want", "prefer", " like", "feel", "希望", "喜欢", "偏好", "想要", "要求", "倾向", "态度")
_ASKING = ("should ", "may i", "allowed", " ok to", "应该", "该不该", "能不能", "可不可以", "允许")
_STATING_WORDS = ["always", "never", "prefer", "rather"]
_STATING_PAIRS = ["以后", "一律", "必须", "不要", "禁止"]


def gives_the_rule(said: str, query: ParsedQuery) -> bool:
    """Tells whether the query asks how things should be done, and the person's words say so."""
    asked = query.text.lower()
    if query.is_pasted or not any(cue in asked for cue in (*_NAMES, *_PERSON, *_ASKING)):
        return False
    asks_their_wish = any(cue in asked for cue in _PERSON) and any(cue in asked for cue in _WISHES)
    return states_rule(said) or (asks_their_wish and len(said) <= weights.OPENING_CHARS and not is_go_ahead(said))


def add_rule_forms(query: ParsedQuery, vocabulary: Vocabulary) -> None:
    """Lets "always" and "never" stand for a query's "rule" or "preference", since that is how one is stated."""
    if term := next((each for each in query.terms if each.text.startswith(_NAMES)), None):
        counts = vocabulary.counts("words", _STATING_WORDS) | vocabulary.counts("grams", _STATING_PAIRS)
        for form, count in counts.items():
            term.add_form(form, count, weights.SYNONYM)
