"""Turns share documents, but are found, filtered and counted one by one."""

import random

import pytest

from mini_trellis.base.environment import Environment
from mini_trellis.indexers.store.query import all_of, phrase, tagged, term, within
from mini_trellis.indexers.store.snapshot import Limit
from mini_trellis.recall.core.corpus import Corpus
from mini_trellis.recall.core.sessions import distinct_sessions
from tests.history import MARCH_1, Chat

WORDS = ["cat", "concatenate", "dog", "retry", "limit", "回调", "filler " * 90]


@pytest.mark.parametrize("seed", range(4))
def test_a_search_of_packs_equals_one_of_single_turns(machine, memory, seed):
    rng, chat = random.Random(seed), Chat(machine)
    for number in range(150):
        chat.time += rng.choice([0, 0, 0, 5, 1500, 40_000])
        rng.choice([chat.user, chat.agent, chat.agent, chat.shell])(" ".join(rng.choices(WORDS, k=3)))
        if number in (40, 140):  # The rest is searched in memory.
            memory.index()
    history = Corpus(str(machine.project), Environment(machine.variables)).history()
    (session,) = distinct_sessions(history)
    turns = session.passages()
    assert len(turns) == history.turns.size == 150
    first = int(MARCH_1) + rng.randrange(200_000)
    cases = [
        (term("words", "cat"), lambda turn: "cat" in turn.text.split()),
        (term("grams", "回调"), lambda turn: "回调" in turn.text),
        (all_of([term("words", "cat"), term("words", "dog")]), lambda turn: {"cat", "dog"} <= {*turn.text.split()}),
        (phrase(["retry", "limit"]), lambda turn: "retry limit" in turn.text.replace("回调 ", "")),
        (tagged(["command"]), lambda turn: turn.kind == "command"),
        (within("time", first, first + 86_400), lambda turn: first <= turn.time <= first + 86_400),
        (within("turn", 30, 50), lambda turn: 30 <= turn.turn <= 50),
    ]
    for query, matches in cases:
        expected = set(filter(matches, turns))
        assert set(history.turns.every(query)) == expected
        best = history.turns.best(query, Limit(3))
        assert len(best) == min(3, len(expected)) and expected.issuperset(best)


def test_a_session_knows_the_turns_in_which_the_person_spoke(machine, memory):
    chat = Chat(machine).talk("one", "reply").shell("ls").agent("done")
    memory.index()
    chat.talk("two", "reply")
    (session,) = distinct_sessions(Corpus(str(machine.project), Environment(machine.variables)).history())
    assert session.record.requests == (0, 3)
