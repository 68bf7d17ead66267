"""Score recall on labelled queries, and show what each part of the ranking contributes.

    python -m benchmarks.relevance notes PROJECT QUERIES.jsonl [--misses] [--ablate]
    python -m benchmarks.relevance history FOLDER... [--misses] [--ablate]
    python -m benchmarks.relevance dialogue LOCOMO.json [--misses] [--ablate]
    python -m benchmarks.relevance languages XQUAD.json [--misses] [--ablate]

The data stays outside the repository. Each run works on a copy under an empty home. A query is
`{"query", "type", "answers": [{"path" or "session", "line", "evidence"}]}`; without answers, nothing should be strong.
"""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from benchmarks.relevance.history import DialogueSet, HistorySet
from benchmarks.relevance.notes import LanguagesSet, NotesSet
from mini_trellis.recall.query import weights

SETS = {"notes": NotesSet, "history": HistorySet, "dialogue": DialogueSet, "languages": LanguagesSet}
ABLATIONS = {
    "coverage": {"COVERAGE": 1e-9},
    "frequency": {"FREQUENCY": 0},
    "proximity": {"PROXIMITY": 1e-9},
    "word order": {"ORDER": 0},
    "exact identifiers": {"EXACT": 0},
    "headings, path and request": {"HEADING": 0},
    "surroundings": {"NOTE_THEME": 0, "SESSION_THEME": 0},
    "opening words": {"OPENING": 0},
    "a turn's part in its exchange": {"CONCLUSION": 0, "SECONDARY": 1},
    "dates": {"DATE": 0},
    "glossary and parts of words": {"RELATED": 0, "SYNONYM": 0},
    "damped rarity": {"RARITY_POWER": 1},
}


def _print_miss(what, case, hits):
    print(f"{what} miss: {case['query']} -> {[hit['ref'] for hit in hits]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each query that was missed")
    parser.add_argument("--ablate", action="store_true", help="score again without each signal in turn")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        labelled = SETS[arguments.set](stack, *arguments.paths)
        print("all", json.dumps(labelled.score(_print_miss if arguments.misses else None)))
        for name, values in ABLATIONS.items() if arguments.ablate else ():
            with mock.patch.multiple(weights, **values):
                print("without", name, json.dumps(labelled.score()))


if __name__ == "__main__":
    main()
