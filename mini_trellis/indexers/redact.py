"""The one filter for secrets. Every text passes it whole, before it is split, indexed, kept or shown.

Each rule runs only when its tell-tale substring is present, and starts with a literal, which `re` finds quickly.
Changing a rule needs a new `FORMAT` in `folders.py`, so that it reaches what is already indexed.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from mini_trellis.indexers.printable import printable

REDACTED = "[REDACTED]"

_TERMINAL_ESCAPE = r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))"
_BODY = r"[A-Za-z0-9_-]"
# Tell-tale substring -> pattern. The secret is the group if there is one, else the whole match.
_TOKENS = {
    "sk-": rf"sk-(?={_BODY}{{0,80}}[0-9A-Z]){_BODY}{{20,}}|sk-(?:ant|proj)-{_BODY}{{16,}}|sk-[a-z]{{32,}}",
    "k_": r"[srp]k_(?:live|test)_[A-Za-z0-9]{12,}|gsk_[A-Za-z0-9]{30,}",
    "gh": r"gh[pousr]_[A-Za-z0-9]{20,}",
    "_pat_": r"(?:github|dckr)_pat_[A-Za-z0-9_-]{20,}",
    "glpat-": rf"glpat-{_BODY}{{16,}}",
    "xox": r"xox[a-z]-[A-Za-z0-9-]{10,}",
    "xa": r"xapp-\d-[A-Za-z0-9-]{10,}|xai-[A-Za-z0-9]{30,}",
    "IA": r"A[KS]IA[0-9A-Z]{16}",
    "LTAI": r"LTAI[0-9A-Za-z]{12,}",
    "AKID": r"AKID[0-9A-Za-z]{28,}",
    "AIza": rf"AIza{_BODY}{{30,}}",
    "GOCSPX-": rf"GOCSPX-{_BODY}{{20,}}",
    "ya29.": rf"ya29\.{_BODY}{{20,}}",
    "npm_": r"npm_[A-Za-z0-9]{30,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}",
    "pypi-": rf"pypi-Ag{_BODY}{{30,}}",
    "whsec_": r"whsec_[A-Za-z0-9+/=]{20,}",
    "SG.": rf"SG\.{_BODY}{{16,}}\.{_BODY}{{16,}}",
    "eyJ": rf"eyJ(?<!{_BODY}eyJ){_BODY}{{8,}}+\.{_BODY}{{8,}}+\.{_BODY}*",
    "hooks.slack": r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})",
    "Bearer ": r"Bearer +((?=[\w.~+/-]{0,80}\d)[\w.~+/-]{12,}=*|[\w.~+/-]{32,}=*)",
    "Basic ": r"Authorization[\"']?: *[\"']?Basic +([A-Za-z0-9+/]{8,}=*)",
    "curl ": r"curl [^\n]{0,300}?(?:-u|--user) +[\"']?[^\s:\"']{1,80}:([^\s\"'$][^\s\"']*)",
    "mysql": r"mysql\w{0,8} [^\n]{0,200}?(?<= )-p[\"']?([^\s\"'$][^\s\"']{3,})",
}
_URL_PASSWORD = r"://[^\s/:@]{0,100}:(?![$<{]|\d{1,5}[/?#])([^\s/]{1,200})@[\w\[]"
# Without its last line, a key is the lines of base64 that follow: prose about a key's first line survives.
_PRIVATE_KEY = (
    r"-----BEGIN[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----BEGIN)[\s\S]){0,20000}?-----END[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:\s|\\n|>){1,20}[A-Za-z0-9+/=]{16,})+)"
)

_VALUE = r"""(?:"([^"\n]{1,500})"|'([^'\n]{1,500})'|`([^`\s]{1,500})`|([^\s"'`,;&]{1,500}))"""
_ASSIGNED = r"""(?:\\?["'`]|\*\*)?(?:[ \t]{0,20}(?::[ \t]*(?:str|string)[ \t]*=|:=|=>|[:=](?![:=]))(?:\*\*)?| is| )"""
_NAMES = {"pass": "pass(?:word|wd|phrase)?", "pwd": "pwd", "secret": "secret", "token": "token", "key": "key"}
_SECRET_KEY_NAME = r"(?:api|access|secret|private|auth|signing|encryption|account|master|license|app)[_ -]?key$"
_CODE = (
    r"[$<{%\[(*\\]|.*(?:\.\.\.|\*\*\*|\$\{|\{\{)|[A-Za-z_][\w.:?!>-]*[(\[<]|[A-Za-z_]\w*(?:\??\.[A-Za-z_]+)+[)}!]*$"
    r"|(?i:none|null|nil|true|false|undefined|str|string|bytes|int|bool|boolean|any|await|new|required|optional"
    r"|text|x+|your[_-].*)\W*$"
)
_PATH = r"(?:~|\.{1,2})?/[\w.@/-]*$|[A-Za-z]:\\|https?://"


def clean(text: str) -> str:
    """Text as it may be stored and shown. Newlines are kept, so line numbers hold."""
    text = printable(re.sub(_TERMINAL_ESCAPE, "", text) if "\x1b" in text else text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    spans = sorted(_secrets(text))
    if not spans:
        return text
    pieces, done = [], 0
    for start, end in spans:
        if end > done:
            mark = REDACTED if start >= done else ""
            pieces += [text[done:start], mark, "\n" * text.count("\n", max(start, done), end)]
            done = end
    return "".join(pieces) + text[done:]


def _secrets(text: str) -> Iterator[tuple[int, int]]:
    # One byte per character: offsets stay true, and searching is quicker.
    narrow = text if text.isascii() else text.encode("ascii", "replace").decode()
    for tell in [tell for tell in _TOKENS if tell in narrow]:
        for match in re.finditer(_TOKENS[tell], narrow):
            if not narrow[match.start() - 1 : match.start()].isalnum() or narrow.endswith("\\n", 0, match.start()):
                yield match.span(match.lastindex or 0)
    if "PRIVATE KEY" in narrow:
        yield from (match.span() for match in re.finditer(_PRIVATE_KEY, narrow))
    if "@" in narrow and "://" in narrow:
        yield from (match.span(1) for match in re.finditer(_URL_PASSWORD, narrow))
    lowered = narrow.lower()
    for tell in [tell for tell in _NAMES if tell in lowered]:
        for name in re.finditer(rf"{_NAMES[tell]}(?=({_ASSIGNED}))", lowered):
            yield from _assigned_secret(text, name.start(), name.end(), name[1])
    if narrow is not text and ("密" in text or "令" in text):
        chinese = (
            r"(?:密码|密碼|口令|密钥|令牌)[ ]?(?:[:：=]|是|为)[:： ]{0,2}[`\"'“]?((?=[!-~]{0,80}\d)[!#-&(-_a-~]{6,})"
        )
        yield from (match.span(1) for match in re.finditer(chinese, text))


def _assigned_secret(text: str, start: int, end: int, operator: str) -> Iterator[tuple[int, int]]:
    """The value after a name that ends in `text[start:end]`, if it is a secret rather than code or prose."""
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
    value = value.rstrip(".:!?)]}")
    return value[:1].isascii() and bool(re.search(r"\d|[A-Za-z][!@#$%^+]|^[A-Za-z]{24}", value))
