"""Commit messages through recall, read and status."""

import random
import subprocess

import pytest

from mini_trellis import MiniTrellisError
from mini_trellis.base import git_log
from mini_trellis.indexers.commits import changes

WHY = "Move the store\n\nThe old one dropped keys under walrus load."


def commit(machine, message, *paths, options=()):
    for path in paths:
        machine.write(path, message)
    machine.git("add", "-A")
    machine.git("commit", "-q", "--allow-empty", "--date=2026-03-04T12:00:00Z", "-m", message, *options)
    return machine.git("rev-parse", "HEAD").strip()


def commits(hits):
    return [hit["commit"] for hit in hits]


def test_a_message_is_found_and_read_with_its_files(machine, memory):
    name = commit(machine, f"{WHY}\n\nSigned-off-by: Narwhal <n@example.com>", "src/store.py", "文档/说明.py")
    [hit] = machine.hits("walrus")
    described = {"sourceKind": "git", "kind": "commit", "commit": name, "date": "2026-03-04", "title": "Move the store"}
    assert described.items() <= hit.items() and hit["strength"] == "strong"
    assert f"[git] commit {name[:7]}  strong  2026-03-04" in machine.run("mem", "recall", "walrus").stdout
    for ref in (hit["ref"], name, name[:7].upper()):
        [read] = memory.read(ref)["reads"]
        assert (read["commit"], read["text"]) == (name, f"{WHY}\n\nChanged files:\n  src/store.py\n  文档/说明.py")
    assert commits(memory.recall(f"what did {name[:9]} change")["hits"]) == [name]
    assert not memory.recall("narwhal")["hits"]
    assert memory.recall("narwhal")["searched"] == "narwhal in 0 notes, 1 commit and 0 sessions of this project"


def test_filters_choose_commits(machine, find):
    machine.write("docs/a.md", "A walrus is a large seal.")
    old = commit(machine, WHY, "api/store.py")
    new = commit(machine, "Feed the walrus", "web/app.js", options=["--date=2026-05-01T12:00:00Z"])
    assert set(commits(find("walrus", source="commits"))) == set(commits(find("walrus", kind=["commit"]))) == {old, new}
    assert [hit["kind"] for hit in find("walrus", source="docs")] == ["docs"]
    assert commits(find("walrus", source="commits", since="2026-04-01")) == [new]
    assert commits(find("walrus", under="api")) == [old]


def test_a_files_commits_are_listed_newest_first_or_by_the_query(machine, find):
    old = commit(machine, WHY, "src/store.py")
    new = commit(machine, "Tidy", "src/store.py", options=["--date=2026-05-01T12:00:00Z"])
    commit(machine, "Feed the walrus", "src/app.py")
    assert commits(find("", file="src/store.py")) == [new, old]
    assert commits(find("walrus", file="src/store.py"))[0] == old


def test_a_reverted_commit_says_so_until_it_is_applied_again(machine, memory, find):
    name = commit(machine, WHY, "store.py")
    machine.git("revert", "--no-commit", name)
    revert = commit(machine, f'Revert "Move the store"\n\nThis reverts commit {name}.\n\nIt lost carts.')
    [hit] = find("walrus")
    assert (hit["status"], hit["successorExcerpt"]) == ("reverted", "It lost carts.")
    assert memory.read(hit["revertedBy"])["reads"][0]["commit"] == revert
    assert f"reverted by {hit['revertedBy']}" in machine.run("mem", "read", name).stdout
    machine.git("revert", "--no-edit", revert)
    assert "status" not in find("walrus")[0]


def test_amends_and_branch_switches_are_right_at_the_next_call(machine, memory, find):
    commit(machine, "Start")
    machine.git("checkout", "-qb", "topic")
    commit(machine, "Feed the narwhal")
    [hit] = find("narwhal")
    amended = commit(machine, WHY, options=["--amend"])
    assert (find("narwhal"), commits(find("walrus"))) == ([], [amended])
    assert [each["code"] for each in memory.read(hit["ref"])["warnings"]] == ["ref-changed"]
    machine.git("checkout", "-q", "main")
    assert not find("walrus")
    machine.git("checkout", "-q", "topic")
    assert commits(find("walrus")) == [amended]
    memory.index()
    assert not machine.has_stored("narwhal")


def test_after_any_run_of_changes_the_index_has_just_the_branchs_newest_commits(machine, memory):
    rng = random.Random(5)
    machine.write(".git/info/exclude", ".trellis\n")
    machine.write(".trellis/config.yaml", "recall:\n  commits: 4\n")
    names = [commit(machine, "Walrus 0")]
    for number in range(1, 16):
        step = rng.choice(["commit", "commit", "commit", "amend", "reset"])
        if step == "reset":
            machine.git("reset", "-q", "--hard", rng.choice(names))
        else:
            names.append(commit(machine, f"Walrus {number}", options=["--amend"] * (step == "amend")))
        found = commits(memory.recall("walrus", source="commits", limit=9)["hits"])
        assert sorted(found) == sorted(machine.git("rev-list", "--max-count=4", "HEAD").split()), (number, step)


def test_a_long_history_is_shared_among_processes_without_loss(machine, memory, monkeypatch):
    for module, name in [(git_log, "_BATCH"), (changes, "_COMMITS_PER_JOB"), (changes, "_COMMITS_PER_WORKER")]:
        monkeypatch.setattr(module, name, 2)
    names = [commit(machine, f"Walrus {number}", f"{number}.py") for number in range(7)]
    assert sorted(commits(memory.recall("walrus", limit=9)["hits"])) == sorted(names)
    assert commits(memory.recall("", file="3.py")["hits"]) == [names[3]]


def test_an_unchanged_head_starts_no_process(machine, monkeypatch):
    name = commit(machine, WHY)
    machine.hits("walrus")
    monkeypatch.setattr(subprocess, "Popen", None)
    assert commits(machine.memory().recall("walrus")["hits"]) == [name]


def test_a_shallow_clone_gains_commits_and_files_when_it_is_deepened(machine):
    old, clone = commit(machine, WHY, "store.py"), machine.home / "clone"
    new = commit(machine, "Tidy", "app.py")
    machine.git("clone", "-q", "--depth=1", machine.project.as_uri(), clone)
    memory = machine.memory(clone)
    assert commits(memory.recall("tidy")["hits"]) == [new] and not memory.recall("", file="store.py")["hits"]
    machine.git("fetch", "-q", "--unshallow", cwd=clone)
    assert [commits(memory.recall("", file=name)["hits"]) for name in ("store.py", "app.py")] == [[old], [new]]


def test_the_limit_is_configurable_and_shown(machine, memory, find):
    old = commit(machine, WHY)
    commit(machine, "[mini-trellis] journal")
    commit(machine, "Tidy")
    assert find("walrus")
    machine.write(".trellis/config.yaml", "recall:\n  commits: 2\n")
    assert not find("walrus") and memory.read(old)["reads"]
    row = {"platform": "git", "root": str(machine.project), "read": 1, "skipped": 1, "pending": 0, "limit": 2}
    assert memory.status()["sources"][-1] == row
    assert "the limit is the newest 2" in machine.run("mem", "status").stdout
    machine.write(".trellis/config.yaml", "recall:\n  commits: 0\n")
    assert not find("tidy")
    machine.write(".trellis/config.yaml", "recall:\n  commits: many\n")
    with pytest.raises(MiniTrellisError, match=r"recall\.commits"):
        find("tidy")


def test_secrets_and_commits_to_excluded_files_stay_out(machine, memory, find):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    name = commit(machine, f"Feed the walrus with {token}", "app.py")
    private = commit(machine, "Name the narwhal", "private/names.py")
    assert find("narwhal") and token not in str([find("walrus"), memory.read(name)])
    machine.write(".trellis/config.yaml", "recall:\n  exclude: [private/]\n")
    assert not find("narwhal") and not memory.read(f"git:{private}")["reads"]
    assert not machine.has_stored(token) and not machine.has_stored("narwhal")


def test_commits_never_crowd_out_a_note_that_answers(machine, find):
    filler = "Payments are settled at night, and the ledger is kept for seven years. " * 12
    machine.write("docs/payments.md", f"# Payments\n\n{filler}A callback gets five retries. {filler}")
    for verb in ("Log", "Count", "Test", "Tune"):
        commit(machine, f"{verb} callback retries")
    assert find("callback retries")[0]["path"] == "docs/payments.md"


def test_a_commit_that_matches_far_better_keeps_the_first_slot_only(machine, find):
    filler = "Payments are settled at night, and the ledger is kept for seven years. " * 12
    machine.write("docs/payments.md", f"# Payments\n\n{filler}The retry budget is five for a callback. {filler}")
    commit(machine, "Raise callback_retry_budget, which workers exhausted during outages")
    commit(machine, "Log callback_retry_budget at startup, so operators know their limits")
    hits = find("callback_retry_budget")
    assert [hit.get("path") for hit in hits] == [None, "docs/payments.md", None]


def test_a_long_message_is_read_page_by_page(machine, memory):
    message = "Explain\n\n" + "\n\n".join(f"Paragraph {number} says what it says, at length." for number in range(150))
    ref, text = commit(machine, message), ""
    while ref:
        [read] = memory.read(ref, max_chars=1500)["reads"]
        ref, text = read.get("next"), text + read["text"]
    assert text == message


def test_without_git_the_answer_is_incomplete_and_never_stale(machine, find):
    commit(machine, WHY)
    assert find("walrus")
    commit(machine, "Tidy", options=["--amend"])
    result = machine.memory(PATH=str(machine.home)).recall("walrus")
    assert (result["hits"], result["incomplete"]) == ([], True)
    assert [each["code"] for each in result["warnings"]] == ["commits-unreadable"]
