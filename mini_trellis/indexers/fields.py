"""Prepare a text for Tantivy's tokenizers. Every indexed byte passes through here, so it avoids loops in Python."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from mini_trellis.indexers.analysis import LONGEST_WORD, UNSPACED_RANGES, parts, unaccent

_SHAPES = bytes(
    ord("A") if chr(code).isupper() else ord("a") if chr(code).isalnum() else ord(" ") for code in range(256)
)


def split_scripts(text: str) -> tuple[str, str, bool]:
    """The spaced words, the unspaced runs, and whether the text was plain: in no need of `unaccent`."""
    if text.isascii():
        return _with_parts(text), "", True
    pieces = _unspaced_run().split(text)
    words = " ".join(pieces[::2])
    plain = words.isascii() or not _foreign_letter().search(words)
    if not plain:
        pieces = _unspaced_run().split(unaccent(text))
        words = " ".join(pieces[::2])
    return _with_parts(words), " ".join(pieces[1::2]), plain


def _with_parts(text: str) -> str:
    """Append the parts of each camelCase word, in order, so that both the whole and its parts are found."""
    shape = text.encode("ascii", "replace").translate(_SHAPES)
    found = {}
    for hump in (b"aA", b"AAa"):
        at = shape.find(hump)
        while at >= 0:
            start, end = shape.rfind(b" ", 0, at) + 1, shape.find(b" ", at)
            end = len(shape) if end < 0 else end
            if end - start <= LONGEST_WORD:
                found[start] = _spaced(text[start:end])
            at = shape.find(hump, end)
    return " ".join((text, *found.values())) if found else text


@lru_cache(maxsize=50_000)
def _spaced(word: str) -> str:
    return " ".join(parts(word))


@cache
def _unspaced_run() -> re.Pattern[str]:
    ranges = "".join(f"{low}-{high}" for low, high in UNSPACED_RANGES)
    return re.compile(f"([{ranges}，。、：；！？（）]+)")


@cache
def _foreign_letter() -> re.Pattern[str]:
    return re.compile(r"[^\W\x00-\x7f]")
