"""mini-trellis against its peers, on one home."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks.corpus.recorder import Json
from benchmarks.harness import contenders
from benchmarks.harness.contenders import fast_resume, ours, questions, race, race_after_appends
from benchmarks.harness.home import Home, Run, peak_megabytes
from benchmarks.harness.results import Series, result

MEMORY_MEGABYTES = 400
INDEX_PERCENT = 6


class Row(NamedTuple):
    label: str
    peer: str
    at_most: float | None
    measure: Callable[[Home, int], list[Series]]


def _unchanged(home: Home, rounds: int) -> list[Series]:
    return race([ours(home), fast_resume(home)], questions(home.manifest), rounds)


def _appended(home: Home, rounds: int) -> list[Series]:
    return race_after_appends(home, [ours(home), fast_resume(home)], rounds)


def _everywhere(home: Home, rounds: int) -> list[Series]:
    return race([ours(home, "--global"), fast_resume(home, everywhere=True)], questions(home.manifest), rounds)


def _with_watcher(measure: Callable[[Home, int], list[Series]]) -> Callable[[Home, int], list[Series]]:
    def watched(home: Home, rounds: int) -> list[Series]:
        with home.watched():
            return measure(home, rounds)

    return watched


def _mcp(home: Home, rounds: int) -> list[Series]:
    with contenders.mcp_session(home) as (server, _):
        return race([contenders.through_mcp(server), fast_resume(home)], questions(home.manifest), rounds)


def _api(home: Home, rounds: int) -> list[Series]:
    with contenders.memory_api(home) as server:
        return race([contenders.through_api(server), fast_resume(home)], questions(home.manifest), rounds)


def _notes(home: Home, rounds: int) -> list[Series]:
    return race([ours(home, "--source", "docs"), contenders.qmd(home)], questions(home.manifest, in_notes=True), rounds)


def _ripgrep(home: Home, rounds: int) -> list[Series]:
    return race([ours(home, "--global"), contenders.ripgrep(home)], questions(home.manifest), slow_rounds(rounds))


def _from_nothing(home: Home, rounds: int, *builders: contenders.Contender) -> list[Series]:
    def afresh(builder: contenders.Contender) -> contenders.Contender:
        def ask(question: contenders.Question) -> tuple[Run, bool]:
            home.forget_indexes(builder.name)
            return builder.ask(question)

        return contenders.Contender(builder.name, ask)

    return race([*map(afresh, builders)], questions(home.manifest)[:1], slow_rounds(rounds))


def _first_answer(home: Home, rounds: int) -> list[Series]:
    return _from_nothing(home, rounds, ours(home), fast_resume(home))


def _index(home: Home, rounds: int) -> list[Series]:
    def building(asker: contenders.Contender, *command: str) -> contenders.Contender:
        return contenders.Contender(asker.name, lambda question: (home.run(*command), asker.ask(question)[1]))

    mine = building(ours(home, "--global"), home.tools.ours, "mem", "index")
    theirs = building(fast_resume(home), str(home.tools.fr), "--rebuild", "--json", "--limit", "1")
    return _from_nothing(home, rounds, mine, theirs)


ROWS = {
    "watcher": Row("Recall with the watcher", "fr", 0.5, _with_watcher(_unchanged)),
    "watcher-append": Row("Recall with the watcher, after an append", "fr", 0.33, _with_watcher(_appended)),
    "watcher-global": Row("Recall with the watcher, --global", "fr", 0.75, _with_watcher(_everywhere)),
    "plain": Row("Recall with no watcher", "fr", 1.0, _unchanged),
    "plain-append": Row("Recall with no watcher, after an append", "fr", 0.6, _appended),
    "mcp": Row("Recall through MCP", "fr", 0.2, _mcp),
    "api": Row("Recall through Memory", "fr", 0.2, _api),
    "first": Row("First answer from an empty cache", "fr", 0.5, _first_answer),
    "index": Row("Index everything", "fr", 1.0, _index),
    "notes": Row("Recall over notes", "qmd", 0.2, _notes),
    "ripgrep": Row("Recall with no watcher, --global", "rg", None, _ripgrep),
}
FOOTPRINT = "footprint"


def slow_rounds(rounds: int) -> int:
    """For work that takes seconds."""
    return max(1, rounds // 2)


def measure(home: Home, names: list[str], rounds: int) -> Iterator[Json]:
    for row in (ROWS[name] for name in names if name in ROWS):
        if getattr(home.tools, row.peer):
            home.mem("index")
            yield result(row.label, *row.measure(home, rounds), at_most=row.at_most)
        else:
            yield {
                "label": row.label,
                "skipped": f"{row.peer} is not installed" + " (it needs Node 22)" * (row.peer == "qmd"),
            }
    if FOOTPRINT in names:
        yield from _footprint(home)


def indexing_memory(home: Home, name: str = "mini-trellis") -> Series:
    home.forget_indexes("mini-trellis")
    return Series.of(name, peak_megabytes(home, home.tools.ours, "mem", "index"))


def _footprint(home: Home) -> Iterator[Json]:
    yield result("Peak memory while indexing", indexing_memory(home), at_most=MEMORY_MEGABYTES, unit="MB")
    index, kept = home.index_megabytes(), home.megabytes(".local", "share", "mini-trellis")
    share = Series.of("mini-trellis", 100 * index * 1e6 / home.manifest["bytes"])
    yield result("Index size", Series.of("mini-trellis", index), unit="MB")
    yield result("Index size, of the history's bytes", share, at_most=INDEX_PERCENT, unit="%")
    yield result("Kept copies of expiring sessions", Series.of("mini-trellis", kept), unit="MB")
