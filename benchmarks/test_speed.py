"""In-process timings for work on one part at a time: `pytest benchmarks`. Each timed answer is checked too."""

import os
import time

import pytest

from benchmarks.corpus.planted import IN_HISTORY
from benchmarks.generate import Recipe, append_turn, generate
from benchmarks.harness.contenders import questions
from benchmarks.harness.home import SETTLE_SECONDS
from mini_trellis import Memory


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    made = generate(tmp_path_factory.mktemp("home"), Recipe(gigabytes=0.1, sessions=200, projects=5, notes=200))
    time.sleep(SETTLE_SECONDS)
    return made


@pytest.fixture(scope="module")
def memory(manifest, tmp_path_factory):
    home, temp = manifest["home"], str(tmp_path_factory.mktemp("temp"))
    memory = Memory(
        manifest["project"], {"HOME": home, "USERPROFILE": home, "TMPDIR": temp, "PATH": os.environ["PATH"]}
    )
    memory.index()
    return memory


@pytest.mark.parametrize("everywhere", [False, True], ids=["project", "global"])
@pytest.mark.parametrize("number", range(len(IN_HISTORY)), ids=[planted.kind for planted in IN_HISTORY])
def test_recall(benchmark, memory, manifest, number, everywhere):
    question = questions(manifest)[number]
    result = benchmark(memory.recall, question.query, everywhere=everywhere)
    assert question.is_answered_in([hit["excerpt"] for hit in result["hits"]])


def test_recall_after_an_append(benchmark, memory, manifest):
    def append():
        word = f"marker{os.urandom(6).hex()}"
        append_turn(manifest, f"We call this step {word} from now on.")
        return (word,), {}

    def recall(word):
        assert word in memory.recall(word)["hits"][0]["excerpt"]

    benchmark.pedantic(recall, setup=append, rounds=30)


@pytest.mark.parametrize("in_notes", [True, False], ids=["note", "turn"])
def test_read(benchmark, memory, manifest, in_notes):
    question = questions(manifest, in_notes)[0]
    ref = memory.recall(question.query)["hits"][0]["ref"]
    assert question.is_answered_in([benchmark(memory.read, ref)["reads"][0]["text"]])


def test_index_everything(benchmark, memory, manifest):
    status = benchmark.pedantic(memory.index, kwargs={"rebuild": True}, rounds=3)
    recipe = manifest["recipe"]
    assert sum(source["read"] for source in status["sources"]) == recipe["sessions"] + recipe["notes"]
