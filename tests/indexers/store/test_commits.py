"""What a commit writes, what it leaves alone, and what it takes off the disk."""

import json
import os

import pytest

from mini_trellis.base.errors import MiniTrellisError
from mini_trellis.indexers.history import ingest
from mini_trellis.indexers.store import commit, erasing, segments, snapshot
from mini_trellis.recall.answer import pipeline
from tests.history import Chat, paths


def listed(machine):
    (meta,) = (machine.home / ".cache").glob("mini-trellis/*/history-*/*/meta.json")
    return meta.parent, {each["segment_id"]: each["max_doc"] for each in json.loads(meta.read_bytes())["segments"]}


@pytest.fixture
def chats(machine, memory, monkeypatch):
    """Ten sessions, each in a segment of its own that is too large to be merged."""
    monkeypatch.setattr(commit, "_SMALLEST_SEGMENT_CHARS", 0)
    monkeypatch.setattr(commit, "_TIERS", ((20, 8), (float("inf"), 24)))
    monkeypatch.setattr(segments, "_BUFFERED_CHARS", 80_000)
    chats = [Chat(machine, f"s{number}", at=1.7e9 + number * 1e5) for number in range(10)]
    for chat in chats:
        chat.talk(*[f"{chat.id} turn {turn} " + "filler words " * 125 for turn in range(50)], f"walrus{chat.id}")
    memory.index()
    return chats


def large_segments(machine):
    return {name for name, documents in listed(machine)[1].items() if documents >= 20}


def test_small_commits_neither_pile_up_nor_rewrite_large_segments(machine, find, chats):
    large = large_segments(machine)
    assert len(large) > 8
    for number in range(12):
        Chat(machine, f"new{number}").user(f"turtle{number}")
        assert paths(find(f"turtle{number}"))[0] == f"new{number}"
    folder, now = listed(machine)
    assert large <= now.keys() and len(now) < len(large) + 9
    assert {path.name[:32] for path in folder.glob("*.*") if path.name[32:33] == "."} == {
        name.replace("-", "") for name in now
    }


def test_the_catalogue_is_not_merged_into_a_large_segment_that_erasing_must_write_again(
    machine, memory, chats, monkeypatch
):
    monkeypatch.setattr(commit, "_TIERS", ((float("inf"), 8),))
    chats[0].user("turtle")
    memory.index()
    largest = max((sizes := listed(machine)[1]), key=sizes.get)
    monkeypatch.setattr(commit, "_TIERS", ((float("inf"), 24),))
    chats[0].user("otter")
    memory.index()
    assert sizes[largest] > 100 and largest in listed(machine)[1]


def test_a_segment_of_many_pages_is_written_again_whole(machine, memory, monkeypatch):
    monkeypatch.setattr(snapshot, "_PAGE", 3)
    names = {Chat(machine, f"s{number}", at=1.7e9 + number * 1e5).user(f"walrus {number}").id for number in range(11)}
    memory.forget("s3")
    assert set(paths(memory.recall("walrus", limit=20, max_chars=10**5)["hits"])) == names - {"s3"}


def test_deleting_from_many_segments_at_once(machine, find, chats):
    for chat in chats[1:]:
        chat.path.unlink()
    assert set(paths(find("filler", limit=50, max_chars=10**6))) == {"s0"}


def test_forgetting_one_session_reads_no_other_again(machine, memory, find, chats, monkeypatch):
    large = large_segments(machine)
    memory.forget("s3")
    assert not machine.has_stored("walruss3") and len(large - large_segments(machine)) <= 2
    read = []
    monkeypatch.setattr(ingest, "redact", lambda text: read.append(text) or text)
    assert [paths(find(f"walrus{chat.id}"))[0] for chat in chats if chat.id != "s3"] == [
        chat.id for chat in chats if chat.id != "s3"
    ]
    assert not read


def test_mem_index_takes_deleted_text_off_the_disk(machine, memory, find):
    machine.write("docs/a.md", "# A\n\nthe walrus phrase\n")
    machine.write("docs/b.md", "# B\n\nanother note\n")
    chat, _ = Chat(machine).user("the turtle phrase"), Chat(machine, "b").user("another session")
    find("phrase")
    machine.write("docs/a.md", "# A\n\nnothing\n")
    chat.path.unlink()
    assert not find("phrase") and machine.has_stored("turtle")
    memory.index()
    assert not machine.has_stored("walrus") and not machine.has_stored("turtle")
    assert len(find("another")) == 2


def test_what_an_interrupted_commit_left_blocks_no_later_one(machine, memory, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    chat, _ = Chat(machine).user("walrus"), Chat(machine, "b").user("turtle")
    memory.index()
    chat.path.unlink()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(commit.Commit, "_publish", interrupted)
        memory.recall("walrus")
    before = listed(machine)
    result = machine.mem("recall", "walrus")
    assert (result["hits"], result["warnings"]) == ([], []) and listed(machine) != before


def test_a_fault_of_ours_is_not_taken_for_damage(machine, memory, monkeypatch):
    Chat(machine).user("walrus")
    memory.index()
    before = listed(machine)
    monkeypatch.setattr(pipeline, "pool_size", lambda _: 1.5)
    with pytest.raises(TypeError):
        memory.recall("walrus")
    assert listed(machine) == before


@pytest.mark.parametrize("can_be_written", [True, False])
def test_forget_overwrites_a_file_that_cannot_be_deleted_or_says_that_it_remains(
    machine, memory, monkeypatch, can_be_written
):
    """Windows cannot delete a file that another process has mapped."""
    chat = Chat(machine).user("walrus")
    memory.index()
    remove = os.remove

    def refuse_segments(path):
        if str(path).endswith(".store"):
            raise PermissionError
        remove(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "remove", refuse_segments)
        if can_be_written:
            memory.forget(chat.id)
        else:
            patch.setattr(erasing, "_fill_with_zeros", lambda _: False)
            ending = r"\w+" if os.name == "nt" else "store"  # There, the other mapped files remain too.
            with pytest.raises(MiniTrellisError, match=rf"may remain in .*\.{ending}"):
                memory.forget(chat.id)
    assert machine.has_stored("walrus") != can_be_written
    memory.forget(chat.id)
    assert not machine.has_stored("walrus")


@pytest.mark.parametrize("temp", ["tmp/claude-501", "tmp/claude/session", "other-tmp"])
def test_forget_finds_a_sandbox_copy_in_another_temp_folder(machine, memory, temp):
    chat = Chat(machine).user("walrus")
    (machine.folder / temp).mkdir(parents=True)
    blocker = machine.write(machine.home / ".cache", "a file, so that no cache can be made")
    assert machine.hits("walrus", env={"TMPDIR": str(machine.folder / temp)})
    assert list((machine.folder / temp).rglob("history-*"))
    blocker.unlink()
    memory.forget(chat.id)
    assert not list((machine.folder / temp).rglob("history-*"))


def test_the_newest_session_lies_in_a_smaller_segment_than_the_oldest(machine, memory, monkeypatch):
    monkeypatch.setattr(commit, "_SMALLEST_SEGMENT_CHARS", 100_000)
    monkeypatch.setattr(segments, "_BUFFERED_CHARS", 20_000)
    for days in range(12):
        turns = [f"day {days} turn {turn} " + "filler words " * 125 for turn in range(40)]
        Chat(machine, f"s{days}", at=1.7e9 - days * 1e5).talk(*turns).age(days)
    memory.index()

    def rewritten_by_forgetting(session):
        before = listed(machine)[1]
        memory.forget(session)
        return sum(documents for name, documents in before.items() if name not in listed(machine)[1])

    assert rewritten_by_forgetting("s0") < rewritten_by_forgetting("s9")
