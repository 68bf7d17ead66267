"""What a secret looks like. Changing a rule needs a new `FORMAT` in `folders.py`, so that it reaches old data."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

Span = tuple[int, int]

_BODY = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"
# How a provider's token starts -> the rest of it.
_TOKENS = {
    "sk-": rf"(?={_BODY}{{0,80}}[0-9A-Z]){_BODY}{{16,}}|(?:ant|proj)-{_BODY}{{16,}}|[a-z]{{32,}}",
    **dict.fromkeys(("sk_", "rk_", "pk_"), rf"(?:live|test)_{_ALNUM}{{12,}}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "gsk_", "xai-", "npm_", "hf_"), rf"{_ALNUM}{{20,}}"),
    **dict.fromkeys(("github_pat_", "dckr_pat_", "glpat-", "GOCSPX-", "AIza", "pypi-Ag"), rf"{_BODY}{{16,}}"),
    **dict.fromkeys(("xox", "xap"), r"[a-z]-[A-Za-z0-9-]{10,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[0-9A-Z]{16,}"),
    **dict.fromkeys(("LTAI", "AKID"), rf"{_ALNUM}{{12,}}"),
    "whsec_": r"[A-Za-z0-9+/=]{20,}",
    "eyJ": rf"{_BODY}{{8,}}+\.{_BODY}{{2,}}+\.{_BODY}*",
    "ya29.": rf"{_BODY}{{20,}}",
    "SG.": rf"{_BODY}{{16,}}\.{_BODY}{{16,}}",
    "hooks.slack.com/services/": r"[A-Za-z0-9/]{20,}",
}
_STARTS = tuple(_TOKENS)
_OPENINGS = {start[:3] for start in _TOKENS}
_BEFORE_THE_RUN = {"ya29.": 5, "SG.": 3, "hooks.slack.com/services/": 60, "whsec_": 40, "eyJ": 16}  # how far back
_URL_PASSWORD = r"://[^\s/:@]{0,100}:(?![$<{]|\d{1,5}[/?#])([^\s/]{1,200})@[\w\[]"
# Without its last line, a key is the lines of base64 that follow: prose about a key's first line survives.
_PRIVATE_KEY = (
    r"-----BEGIN[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----BEGIN)[\s\S]){0,20000}?-----END[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:\s|\\n|>){1,20}[A-Za-z0-9+/=]{16,})+)"
)

_VALUE = r"""(?:"([^"\n]{1,500})"|'([^'\n]{1,500})'|`([^`\s]{1,500})`|([^\s"'`,;&]{1,500}))"""
_ASSIGNED = r"""(?:\\?["'`]|\*\*)?(?:[ \t]{0,20}(?::[ \t]*(?:str|string)[ \t]*=|:=|=>|[:=](?![:=]))(?:\*\*)?| is| )"""
_SECRET_KEY_NAME = r"(?:api|access|secret|private|auth|signing|encryption|account|master|license|app)[_ -]?key$"
_CODE = (
    r"[$<{%\[(*\\]|.*(?:\.\.\.|\*\*\*|\$\{|\{\{)|[A-Za-z_][\w.:?!>-]*[(\[<]|[A-Za-z_]\w*(?:\??\.[A-Za-z_]+)+[)}!]*$"
    r"|(?i:none|null|nil|true|false|undefined|str|string|bytes|int|bool|boolean|any|await|new|required|optional"
    r"|text|x+|your[_-].*)\W*$"
)
_PATH = r"(?:~|\.{1,2})?/[\w.@/-]*$|[A-Za-z]:\\|https?://"
# By the words that `redact.py` saw. The secret is the group if there is one, else the whole match.
_IN_CONTEXT = {
    "://": _URL_PASSWORD,
    "-----begin": _PRIVATE_KEY,
    "bearer ": r"(?i:bearer) +((?=[\w.~+/-]{0,80}\d)[A-Za-z0-9_.~+/-]{12,}=*|[A-Za-z0-9_.~+/-]{32,}=*)",
    "authorization": r"(?i:authorization[\"']?: *[\"']?(?:basic|token)) +([A-Za-z0-9+/]{8,}=*)",
    "curl ": r"curl [^\n]{0,300}?(?:-u|--user) +[\"']?[^\s:\"']{1,80}:([^\s\"'$][^\s\"']*)",
    "mysql": r"mysql\w{0,8} [^\n]{0,200}?(?<= )-p[\"']?([^\s\"'$][^\s\"']{3,})",
    "密": r"(?:密码|密碼|口令|密钥|令牌) ?[:：=是为][:： ]{0,2}[`\"'“]?((?=[!-~]{0,80}\d)[!#-&(-_a-~]{6,})",
}
_CHINESE_NAMES = ("密码", "密碼", "口令", "密钥", "令牌")


def find_secrets(text: str, runs: list[Span], names: list[Span], phrases: list[str]) -> list[Span]:
    """`runs` are long words, `names` are words such as "token" before a possible value. `re` loads only if needed."""
    spans = [span for start, end in runs for span in _tokens_at(text, start, end)]
    spans += [span for start, end in names for span in _assigned_secret(text, start, end)]
    for phrase in phrases:
        if phrase != "密" or any(name in text for name in _CHINESE_NAMES):
            import re

            spans += [match.span(match.lastindex or 0) for match in re.finditer(_IN_CONTEXT[phrase], text)]
    return spans


def _tokens_at(text: str, start: int, end: int) -> Iterator[Span]:
    """A token begins a word, follows `_`, `-` or an escape in one, or began before a dot or slash in it."""
    places = [start, start + 1] if text[start - 1 : start] == "\\" else [start]
    at = start
    for piece in text[start : min(end, start + 80)].replace("_", "-").split("-")[:-1]:
        places.append(at := at + len(piece) + 1)
    if start and text[start - 1] in "./+":
        places += [text.rfind(head, max(start - reach, 0), start) for head, reach in _BEFORE_THE_RUN.items()]
    for at in places:
        if text[at : at + 3] in _OPENINGS and text.startswith(_STARTS, at):
            import re

            head = next(head for head in _STARTS if text.startswith(head, at))
            if rest := re.compile(_TOKENS[head]).match(text, at + len(head)):
                yield at, rest.end()


def _assigned_secret(text: str, start: int, end: int) -> Iterator[Span]:
    """The value after a name that ends in `text[start:end]`, if it is a secret rather than code or prose."""
    import re

    assigned = re.compile(_ASSIGNED).match(text, end)
    if not assigned:
        return
    operator = assigned[0]
    before = text[max(0, start - 40) : start]
    ending = text[start:end].lower()
    if operator.endswith(" ") and "-" not in before.rpartition(" ")[2][:1]:
        return  # a space assigns only after a flag
    name = re.split(r"[^\w-]", before, flags=re.ASCII)[-1] + text[start:end]
    found = re.compile(rf"[ \t]{{0,20}}\\?{_VALUE}").match(text, end + len(operator))
    if not found or not found.lastindex:
        return
    value, quoted = found[found.lastindex], found.lastindex < 4
    variable = name.isupper() and operator == "="
    if ending == "key" and not re.search(_SECRET_KEY_NAME, (before + ending).lower()):
        if not (name.isupper() and "_" in name and len(value) >= 16 and _looks_random(value)):
            return
    elif ending == "pass" and not (name.isupper() and "_" in name) and not name.lower().endswith(("_pass", "-pass")):
        return
    if (re.match(_CODE, value) and not (quoted and value[0].isalnum())) or re.match(_PATH, value):
        return
    if ending.startswith("p"):
        ends_line = text[found.end() : found.end() + 1] in ("", "\n")
        lone_word = operator == ":" and ends_line and ending not in value.lower() and value.isalpha()
        secret = len(value) >= 4 and (quoted or variable or lone_word or _looks_random(value))
    else:
        long_literal = (quoted or variable) and len(value) >= 12 and not re.fullmatch(r"[A-Z_]+|.* .*", value)
        secret = long_literal or (len(value) >= 8 and " " not in value and _looks_random(value))
    if secret and (operator != " is" or _looks_random(value)):
        yield found.span(found.lastindex)


def _looks_random(value: str) -> bool:
    """Digits or symbols among the letters, or length without a separator: not how names and words are written."""
    import re

    value = value.rstrip(".:!?)]}")
    return value[:1].isascii() and bool(re.search(r"\d|[A-Za-z][!@#$%^+]|^[A-Za-z]{24}", value))
