"""Whether what is assigned to a name such as `password` or `API_KEY` is a secret, or only code or prose."""

from __future__ import annotations

NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

_SECRET_KEYS = tuple("api access secret private auth signing encryption account master app".split())
_ABOUT_A_SECRET = tuple("id ids name url uri path file hash sha count type field env version at length header".split())

_CLOSING = r"""(?:\\?["'`]\]?|\*\*)?"""
_OPERATOR = (
    rf"(?P<operator>{_CLOSING}[ \t]{{0,20}}(?::[ \t]*(?:str|string)[ \t]*=|:=|=>|[:=](?![:=])|[：是为])(?:\*\*)?"
    r"""|>|["'],(?= ?["'])|["']?\s{1,40}value:| is| )"""  # an XML tag, PHP's define, a Kubernetes variable, prose
)
_VALUE = r"""(?:"([^"\n]{1,500})"|'([^'\n]{1,500})'|`([^`\s]{1,500})`|(?P<bare>[!#-&(-_a-~]{1,500}))"""
_BARE_END = r"[,;]|&\w+=|&&|</"
_PLACEHOLDER = (
    r"[<{%\[(*\\]|\$[A-Z_{(]|\$[a-z_]+$|.*(?:\.\.\.|\*\*\*|\$\{|\{\{)|https?://"
    r"|(?i:(?:none|null|nil|true|false|undefined|str|string|bytes|int|bool|boolean|any|await|new|required|optional"
    r"|text|x+|your[_-].*|(?:base|sha|aes|rsa|hs|rs|utf|argon|oauth|md|pbkdf|ed)-?\d+\w{0,2}(?:-[a-z]+)*)\W*$)"
)
_EXPRESSION = (
    r"[A-Za-z_][\w.:?!>-]*[(\[<]|[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+[)}!]*$|[a-z][a-z\d]*(?:_[a-z\d]{1,12})+\)*$"
)
_PATH = r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w.@/\\-]*$"


def assigned_secret(text: str, start: int, end: int, name_end: int) -> tuple[int, int] | None:
    """`text[start:end]` is the telling word, in a name that runs on to `name_end`."""
    before, word, suffix = text[max(0, start - 40) : start], text[start:end].lower(), text[end:name_end]
    name = before[len(before.rstrip(NAME_CHARACTERS)) :] + text[start:name_end]
    is_constant = name.isupper() and "_" in name
    is_any_key = word == "key" and not before.lower().rstrip("_- ").endswith(_SECRET_KEYS)
    is_verb = word == "pass" and not name.lower().endswith(("_pass", "-pass", "requirepass"))
    if (
        suffix[:1].islower()
        or suffix.lower().endswith(_ABOUT_A_SECRET)
        or (not is_constant and (is_any_key or is_verb))
    ):
        return None
    if text.startswith(" is ", name_end) and text[name_end + 4 : name_end + 30].split(" ")[0].isalpha():
        return None
    import re  # only now, since most of these words are in prose

    found = re.compile(rf"{_OPERATOR}[ \t]{{0,20}}\\?{_VALUE}").match(text, name_end)
    if not found or not found.lastindex:
        return None
    operator, at, value = found["operator"], found.start(found.lastindex), found[found.lastindex]
    if found["bare"]:
        value = re.split(_BARE_END, value)[0]
    # A space assigns after a flag, in SQL and in a command that sets a long name.
    if operator == " " and not (name[0] == "-" or (name == "PASSWORD" and not found["bare"]) or _is_opaque(value)):
        return None
    if operator.endswith(",") and not name.isupper():  # a list of words, not PHP's define
        return None
    is_setting = operator == "=" and at == found.end("operator") and (name.isupper() or before.endswith(";"))
    if re.match(_PLACEHOLDER, value) or (re.match(_PATH, value) and not _is_opaque(value)):
        return None
    if found["bare"] and re.match(_EXPRESSION, value) and not (is_setting and not value.endswith((")", "]", "("))):
        return None
    is_literal = operator != " is" and (not found["bare"] or is_setting)
    if is_any_key or (suffix and not word.startswith("p")):
        secret = _is_opaque(value)
    elif word.startswith("p"):
        ends_line = text[at + len(value) : at + len(value) + 1] in ("", "\n")
        is_word = (is_literal and not suffix) or (
            operator in (":", ">") and value.isalpha() and (ends_line or operator == ">")
        )
        secret = len(value) >= 4 and (
            _looks_random(value) or (is_word and not (" " in value and word[:4] in value.lower()))
        )
        secret &= value.lower() != name.lower() or is_literal
    else:
        long_literal = is_literal and len(value) >= 12 and not re.fullmatch(r"[A-Z_]+", value)
        secret = (
            " " not in value and not value.isdecimal() and (long_literal or (len(value) >= 8 and _looks_random(value)))
        )
    return (at, at + len(value)) if secret else None


def _looks_random(value: str) -> bool:
    """Digits or symbols among the letters, or length without a separator: not how names and words are written."""
    import re

    return value[:1].isascii() and bool(re.search(r"\d|[A-Za-z][!@#$%^+]|^[A-Za-z]{24}", value.rstrip(".:!?)]}")))


def _is_opaque(value: str) -> bool:
    """Long, and switching between letters, digits and cases more often than any name or path does."""
    kinds = [(character.isdigit(), character.isupper()) for character in value if character.isalnum()]
    return (
        len(value) >= 16
        and not value.isalpha()
        and sum(kinds[at] != kinds[at - 1] for at in range(1, len(kinds))) > len(value) * 0.3
    )
