"""Cuts a query's text into pieces, before anything is known of its words."""

import re

from mini_trellis.indexers.text.analysis import CASED_WORDS, is_unspaced, parts

MOST_WORDS = 150
_LONGEST_TYPED_WORDS = 15
_SHORTEST_LOG = 5  # words
_LOG_LEVELS = frozenset(("ERR!", "ERROR", "[ERROR]", "WARN", "[WARN]", "FATAL", "FAIL", "FAILED"))
# A function with its place, or a path through members. "Look at config.yaml" is neither.
_STACK_FRAME = r"\bat (?:async |new )?(?:[\w$]+\.[\w$.<>]+ ?\([^)\n]*:\d+\)|[A-Z][\w$]*(?:\.[\w$<>]+){2,})"
_TIMESTAMP = r"(?<![\d:])(?:\d{4}[-/]\d\d[-/]\d\d[ T])?\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d)\b)?"


def is_pasted(text: str) -> bool:
    outside = "".join(text.split('"')[::2])
    words = outside.split()
    is_log = ": " in outside or 'File "' in text or (len(words) > _SHORTEST_LOG and not _LOG_LEVELS.isdisjoint(words))
    return is_log or "\n" in outside.strip() or len(words) > _LONGEST_TYPED_WORDS


def without_circumstances(pasted: str) -> str:
    """Removes a log's timestamps, and the program's quotes, whose values may differ from one failure to the next."""
    return re.sub(_TIMESTAMP, " ", pasted).replace('"', " ")


def frame_words(pasted: str) -> set[str]:
    """Returns the words that only a stack trace's frames have. A report of the error seldom quotes those."""
    if "at " not in pasted:
        return set()
    return set(phrase_words(pasted)) - set(phrase_words(re.sub(_STACK_FRAME, " ", pasted)))


def fixed_parts(text: str) -> list[str]:
    """Returns what a pasted error always says: the stretches between its colons, numbers and paths."""
    kept = []
    for chunk in text.replace("\n", " : ").split()[:MOST_WORDS]:
        varies = not chunk.isascii() or any(each.isdecimal() or each in "/\\" for each in chunk)
        kept.append(":" if varies or not run_words(chunk) else chunk)
    return " ".join(kept).split(":")


def phrase_words(text: str) -> list[str]:
    return [word.lower() for run, _ in script_runs(text) for word in run_words(run)]


def script_runs(text: str) -> list[tuple[str, bool]]:
    """Splits a text where its script changes, and tells for each run whether it is written without spaces."""
    if text.isascii():
        return [(text, False)]
    runs: list[tuple[str, bool]] = []
    for character in text:
        unspaced = is_unspaced(character)
        if runs and runs[-1][1] == unspaced:
            runs[-1] = (runs[-1][0] + character, unspaced)
        else:
            runs.append((character, unspaced))
    return runs


def run_words(run: str) -> list[str]:
    if run and is_unspaced(run[0]):
        return [run]
    return [part for word in CASED_WORDS.analyze(run) for part in (parts(word) if word.isascii() else [word])]
