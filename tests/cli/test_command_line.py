import os
import shlex
import subprocess
import sys

import pytest

from mini_trellis import __version__
from mini_trellis.cli.commands import commands
from mini_trellis.cli.fast_parser import parse
from mini_trellis.cli.typer_app import build_app
from tests.history import Chat
from tests.support import COMMAND

HEAVY = {"orjson", "hashlib", "dataclasses", "pathlib", "typer", "yaml", "sqlite3"}


def every_option(command):
    words = command.name.split()
    for option in command.options:
        value = ["7"] * (option.type is not bool) * (1 + (option.many and option.positional))
        words += value if option.positional else [option.flags[-1], *value] * (1 + option.many)
    return words


LINES = [
    *(shlex.split(command.example)[1:] for command in commands()),
    *(every_option(command) for command in commands()),
    ["mem", "recall", "--json", "a", "--limit=2", "b", "--limit", "4", "--", "--force", "--"],
    ["mem", "context", "id", "--grep", "--x", "--turns=0"],
]


@pytest.mark.parametrize("line", LINES, ids=" ".join)
def test_the_launcher_and_typer_read_a_line_alike(line):
    seen = []
    build_app(lambda command, values: seen.append((command, dict(values))))(line, standalone_mode=False)
    assert seen == [parse(line)]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["recall"], 2, "error: recall needs a query"),
        (["read"], 2, "error: read needs a ref"),
        (["recal", "x"], 2, "'recall'"),
        (["recall", "x", "--limt", "2"], 2, "--limit"),
        (["recall", "x", "--limit", "many"], 2, "error: "),
        (["recall", "x", "--limit", "-1"], 1, "Error: --limit"),
        (["recall", "x", "--limit", "1.5"], 1, "Error: --limit"),
        (["recall", "x", "--max-chars", "10"], 2, "too small"),
        (["recall", "x", "--platform", "nope"], 2, "claude, codex"),
        (["recall", "x", "--source", "nope"], 2, "all, docs, commits, history"),
        (["recall", "x", "--kind", "nope"], 2, "spec, research"),
        (["recall", "x", "--since", "2026-02-30"], 2, "must be a date"),
        (["recall", "x", "--under", "/"], 2, "outside the project"),
        (["context"], 2, "error: "),
        (["forget"], 2, "error: "),
    ],
)
def test_mistakes_name_their_cause(machine, arguments, code, message):
    done = machine.run("mem", *arguments)
    assert (done.returncode, done.stdout) == (code, "") and message in done.stderr


def test_help_and_version(machine):
    assert machine.run("--version").stdout == machine.run("-v").stdout == f"{__version__}\n"
    assert "recall" in machine.run("mem", "help").stdout and "init" in machine.run().stdout
    assert 'Example:\n    mini-trellis mem recall "callback retries"' in machine.run("mem", "recall", "--help").stdout


def test_completion(machine):
    asking = {"_MINI_TRELLIS_COMPLETE": "complete_bash", "COMP_WORDS": "mini-trellis mem recal", "COMP_CWORD": "2"}
    assert machine.run(env=asking).stdout.split() == ["recall"]


def test_text_output(machine):
    machine.write("docs/a.md", "# Title\n\nThe \x1b[31mwalrus\x07 说\u202e。\n")
    chat = Chat(machine).user("A walrus \ud83d too.")
    done = machine.run(
        "mem", "recall", "walrus", env={"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    )
    note, turn = machine.hits("walrus")
    assert done.stdout == (
        f"[doc] docs/a.md:3  § Title  strong  {note['date']}\n  ref: {note['ref']}\n"
        "  # Title\n  The walrus 说。\n\n"
        f"[claude] claude:{chat.id}  § user  strong  2026-03-01\n  ref: {turn['ref']}\n"
        "  A walrus \ufffd too.\n\n2 hit(s)\n"
    )


def test_a_chinese_query_in_an_ascii_locale(machine):
    machine.write("docs/回调.md", "回调会重试")
    (hit,) = machine.hits("重试", env={"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"})
    assert hit["path"] == "docs/回调.md"


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("no_colour", ["", "1"])
def test_colour_only_on_a_terminal(machine, no_colour):
    machine.write("docs/a.md", "We retry.")
    ours, theirs = os.openpty()
    subprocess.run(
        [COMMAND, "mem", "recall", "retries"], stdout=theirs, env={**machine.variables, "NO_COLOR": no_colour}
    )
    assert (b"We \x1b[1;31mretry\x1b[0m." if not no_colour else b"  We retry.\r\n\r\n1 hit") in os.read(ours, 9999)


def test_a_closed_pipe_is_quiet(machine):
    chat = Chat(machine).talk(*["word " * 2000] * 50)
    call = subprocess.Popen([COMMAND, "mem", "extract", chat.id], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    call.stdout.close()
    assert (call.stderr.read(), call.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("mem recall walrus >/dev/full", 1, "Error: [Errno 28] No space left on device\n"),
        ("mem recall walrus >&- 2>&-", 0, ""),
        ("hook claude >/dev/full 2>&- </dev/null", 0, ""),
    ],
)
def test_output_that_cannot_be_written_is_no_crash(machine, line, code, said):
    machine.write(".trellis/spec/a.md", "walrus")
    machine.configure("watcher: {autostart: false}\n")
    done = subprocess.run(["sh", "-c", f"mini-trellis {line}"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (code, said)


@pytest.mark.parametrize("arguments", [["recall", "walrus 回调 retryLimit", "--json"], ["read", "docs/a.md"], ["list"]])
def test_the_hot_path_loads_nothing_heavy(machine, arguments):
    machine.write("docs/a.md", "walrus")
    machine.write(".trellis/config.yaml", "recall:\n  exclude: [old]\n")
    machine.configure("history:\n  exclude: [~/client]\n")
    chat = Chat(machine).user("walrus")
    for _ in range(2):
        machine.mem("index")

    def loaded():
        # -S, because an editable install or the environment may load `re` at start-up.
        launch = f"import sys; sys.path[:] = {sys.path!r}; from mini_trellis.cli.launcher import main; main()"
        done = subprocess.run(
            [sys.executable, "-S", "-X", "importtime", "-c", launch, "mem", *arguments], capture_output=True
        )
        assert done.returncode == 0
        return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}

    unchanged = loaded()
    assert "tantivy" in unchanged and not {name for name in unchanged if name in HEAVY or ".readers." in name}
    chat.user("One more turn, 还有中文, in camelCase.")
    assert loaded() & HEAVY == set()
