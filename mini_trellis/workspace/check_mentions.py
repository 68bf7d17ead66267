"""What a note points at: the targets of its links, and the paths that it cites in prose or inline code."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable("table")
_HTML_LINK = re.compile(r"""<!--[\s\S]*?(?:-->|\Z)|<(?:a|img|source)\s[^<>]*?\b(?:href|src)=["']([^"'<>]+)["']""")
# Addresses, a site's routes, places in the same page, and the blanks of a template.
_NOT_A_FILE = re.compile(r"[a-zA-Z][\w+.-]*:|[/~@]|www\.|$|\.\.\.$|.*[{}<>$*\0]")
_CITED = re.compile(r"(?<![\w./@~:$-])[\w.@-]++(?:/[\w.@-]++)*+", re.ASCII)


class Mention(NamedTuple):
    line: int
    target: str
    is_link: bool


def mentions(text: str) -> Iterator[Mention]:
    """Code blocks and comments hold examples, so nothing in them counts."""
    for block in _PARSER.parse(text):
        line = block.map[0] + 1 if block.map else 0
        if block.type == "html_block":
            yield from _html_links(block.content, line)
        in_link = False
        for token in block.children or ():
            if token.type in ("link_open", "image"):
                yield from _link(str(token.attrs.get("href") or token.attrs.get("src") or ""), line)
            elif token.type == "html_inline":
                yield from _html_links(token.content, line)
            elif token.type in ("text", "code_inline") and not in_link:
                words = (word.rstrip(".") for word in _CITED.findall(token.content))
                yield from (Mention(line, word, False) for word in words if "/" in word or "." in word)
            in_link = token.type == "link_open" or (in_link and token.type != "link_close")
            line += token.content.count("\n") + token.type.endswith("break")


def _link(address: str, line: int) -> Iterator[Mention]:
    target = re.sub(r"(?<=\w):\d+(?:[-:]\d+)?$", "", unquote(re.split("[#?]", address)[0]))
    if not _NOT_A_FILE.match(target):
        yield Mention(line, target.replace("\\", "/"), True)


def _html_links(html: str, line: int) -> Iterator[Mention]:
    for found in _HTML_LINK.finditer(html):
        yield from _link(found[1] or "", line + html.count("\n", 0, found.start(1)))
