"""An answer reflects the files as they are now, whether or not the change was committed."""

import os
import shutil
import sys

import pytest

from mini_trellis.indexers.history import ingest, plan
from mini_trellis.indexers.store import workers
from tests.history import Chat, codes, excerpts, paths


def generation(machine):
    (meta,) = (machine.home / ".cache").glob("mini-trellis/*/history-*/*/meta.json")
    return meta.read_bytes()


def test_a_saved_edited_renamed_or_deleted_note(machine):
    assert not machine.hits("walrus")
    note = machine.write("docs/new/a.md", "walrus")
    assert paths(machine.hits("walrus")) == ["docs/new/a.md"]
    times = note.stat()
    note.write_text("turtle")
    os.utime(note, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert not machine.hits("walrus")
    note.parent.rename(machine.project / "docs/moved")
    assert paths(machine.hits("turtle")) == ["docs/moved/a.md"]
    shutil.rmtree(machine.project / "docs")
    assert not machine.hits("turtle")


def test_an_appended_turn_is_found_without_a_commit_until_they_pile_up(machine):
    chat = Chat(machine).talk("first", "second")
    machine.hits("first")
    before = generation(machine)
    chat.user("walrus")
    assert machine.hits("walrus")[0]["turn"] == 2
    assert generation(machine) == before
    chat.agent("turtle " * 60_000)
    assert machine.mem("recall", "walrus")["totalHits"] == 1
    assert generation(machine) != before


def test_a_torn_line_is_silent_and_is_found_once_whole(machine, memory, find):
    chat = Chat(machine).user("walrus")
    line = chat.line("user", "turtle")
    chat.append(line[:40])
    result = memory.recall("walrus")
    assert (len(result["hits"]), result["warnings"]) == (1, [])
    chat.append(line[40:])
    assert [hit["turn"] for hit in find("turtle")] == [1]


@pytest.mark.parametrize("tail", ["", "and more", "and much more " * 40_000])
def test_a_rewritten_transcript_is_read_again(machine, find, tail):
    chat = Chat(machine).talk("hello", "walrus")
    assert find("walrus")
    chat.path.write_bytes(
        chat.path.read_bytes().replace(b"walrus", b"turtle") + (chat.line("user", tail) if tail else b"")
    )
    assert not find("walrus")
    assert len(find("turtle")) == 1


def test_work_follows_the_bytes_added(machine, find, monkeypatch):
    chat, other = Chat(machine).talk(*["hello"] * 200), Chat(machine, "b").user("quiet")
    find("hello")
    cleaned = []
    monkeypatch.setattr(ingest, "redact", lambda text: cleaned.append(text) or text)
    chat.user("walrus")
    assert find("walrus")
    assert cleaned == ["walrus"]
    assert find("quiet")[0]["sessionId"] == other.id


def test_a_failed_file_waits_until_it_changes(machine, memory, monkeypatch):
    chat = Chat(machine).append(b'{"speaker": "user", "text": "a format of the future"}\n')
    assert codes(memory.recall("future")) == ["session-history-unreadable"]
    assert memory.status()["skipped"][0]["path"] == str(chat.path)
    with monkeypatch.context() as patch:
        patch.setattr(ingest, "Source", None)
        assert memory.recall("future")["incomplete"]
    chat.user("the future arrived")
    result = memory.recall("future")
    assert (len(result["hits"]), codes(result), result["incomplete"]) == (1, ["session-history-incomplete"], False)


def test_a_session_that_names_its_folder_late_is_found(machine, memory, find):
    chat = Chat(machine).append(b'{"type":"queue-operation","operation":"enqueue"}\n')
    assert memory.recall("walrus")["warnings"] == []
    chat.user("walrus")
    assert paths(find("walrus")) == [chat.id]


def test_a_deleted_transcript_disappears_and_an_unreachable_store_is_reported(machine, memory, find):
    kept, deleted = Chat(machine).user("walrus"), Chat(machine, "b").user("turtle")
    assert find("turtle")
    deleted.path.unlink()
    assert not find("turtle")
    (machine.home / ".claude").rename(machine.home / "unplugged")
    result = memory.recall("walrus")
    assert (codes(result), result["incomplete"]) == (["store-unreachable"], True)
    assert memory.status()["kept"]["live"] == 1
    (machine.home / "unplugged").rename(machine.home / ".claude")
    assert paths(find("walrus")) == [kept.id]


def test_another_config_folder_is_another_profile(machine):
    Chat(machine).user("walrus at home")
    Chat(machine, "b", store=machine.home / "work").user("walrus at work")
    for _ in range(2):
        assert excerpts(machine.hits("walrus")) == "walrus at home"
        assert (
            excerpts(machine.hits("walrus", env={"CLAUDE_CONFIG_DIR": str(machine.home / "work")})) == "walrus at work"
        )


def test_further_homes_and_their_paths(machine, find):
    Chat(machine, cwd="C:\\Users\\dev\\shop\\api", store=machine.home / "laptop/.claude").user("walrus abroad")
    Chat(machine, "b", store=machine.home / "work").user("walrus at work")
    assert not find("walrus")
    machine.configure(
        "history:\n  homes:\n    - path: ~/laptop\n      map: {'C:\\Users\\dev': '~'}\n"
        "    - variables: {CLAUDE_CONFIG_DIR: ~/work}\n"
    )
    assert {hit["excerpt"] for hit in find("walrus")} == {"walrus abroad", "walrus at work"}
    assert machine.mem("list", "--under", "api")[0]["cwd"] == str(machine.project / "api")


@pytest.mark.parametrize("config", ["history:\n  exlude: [a]\n", "history: [\n", "history:\n  keep: perhaps\n"])
def test_a_config_that_cannot_be_used_is_named(machine, config):
    path = machine.configure(config)
    done = machine.run("mem", "recall", "walrus")
    assert (done.returncode, done.stdout) == (1, "") and str(path) in done.stderr


def test_a_first_call_reads_only_this_project(machine, memory):
    Chat(machine).user("walrus")
    Chat(machine, "b", cwd=machine.home / "other").user("turtle")
    assert [(each["read"], each["pending"]) for each in memory.status()["sources"][1:]] == [(1, 1)]
    assert not machine.has_stored("turtle")
    assert [(each["read"], each["pending"]) for each in memory.index()["sources"][1:]] == [(2, 0)]


def test_worktrees_are_one_project_even_when_removed_and_namesakes_are_not(machine, find):
    machine.git("commit", "-q", "--allow-empty", "-m", "start")
    tree, namesake = machine.home / "trees/fix", machine.home / "other/shop"
    machine.git("worktree", "add", "-q", tree)
    Chat(machine, "main").user("walrus one")
    Chat(machine, "tree", cwd=tree / "src").user("walrus two")
    Chat(machine, "namesake", cwd=namesake).user("walrus three")
    Chat(machine, "sibling", cwd=f"{machine.project}-old").user("walrus four")
    assert set(paths(machine.hits("walrus", cwd=tree))) == {"main", "tree"}
    machine.git("worktree", "remove", tree)
    shutil.rmtree(machine.home / ".cache")
    assert set(paths(find("walrus"))) == {"main", "tree"}
    machine.git("init", "-q", tree)
    Chat(machine, "stranger", cwd=tree).user("walrus five")
    assert set(paths(find("walrus", limit=9))) == {"main", "tree"}
    assert paths(machine.hits("walrus", cwd=tree)) == ["stranger"]


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_warm_process_sees_changes_that_raise_no_event_beside_the_file(machine, find):
    note = machine.write("docs/a.md", "walrus")
    os.link(note, machine.home / "second-name.md")
    chat = Chat(machine).user("hello")
    for _ in range(4):
        assert find("walrus")
    (machine.home / "second-name.md").write_text("turtle")
    assert find("turtle")
    shutil.copytree(machine.home / ".claude", machine.home / "copy")
    (machine.home / ".claude").rename(machine.home / "old")
    (machine.home / "copy").rename(machine.home / ".claude")
    for word in ("heron", "otter"):
        chat.user(word)
        assert find(word)


@pytest.mark.parametrize("helpers_start", [True, False])
def test_a_backlog_read_by_helpers_gives_the_same_answers(machine, memory, monkeypatch, helpers_start):
    chats = [Chat(machine, f"s{number}").talk(f"walrus {number}", "回调") for number in range(9)]
    memory.index()
    chats[0].path.write_bytes(chats[0].line("user", "a rewritten walrus"))
    for chat in chats[1:]:
        chat.user(f"a turtle for {chat.id}")
    read_here = []
    with monkeypatch.context() as patch:
        patch.setattr(plan, "_BYTES_PER_WORKER", 1)
        patch.setattr(plan, "_GROUP_BYTES", 1)
        patch.setattr(workers, "_cores", lambda: 2)
        patch.setattr(sys, "executable", sys.executable if helpers_start else "missing")
        patch.setattr(ingest, "redact", lambda text: read_here.append(text) or text)
        memory.index()
    assert len(read_here) < 9 if helpers_start else len(read_here) == 9
    fresh = machine.memory(XDG_CACHE_HOME=str(machine.folder / "fresh"))
    assert [memory.extract(chat.id) for chat in chats] == [fresh.extract(chat.id) for chat in chats]
