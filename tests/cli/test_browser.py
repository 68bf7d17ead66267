import asyncio
import json
import os
import subprocess
import sys
import threading
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

import pytest
from rich.cells import cell_len
from textual.events import Key

from mini_trellis.cli.browser.app import Browser
from mini_trellis.cli.browser.editor import editor_command
from mini_trellis.cli.browser.render import MATCH
from mini_trellis.cli.browser.results import Search, find
from tests.support import COMMAND

RETRIES = "# Retries\n\n## Limits\n\nA callback is **retried** five times.\n"


@pytest.fixture(autouse=True)
def sources(machine):
    machine.write("docs/retries.md", RETRIES)
    converse(machine, "today", machine.project, datetime.now(UTC), "Why is the callback slow?", "It waits for a lock.")


def converse(machine, session, folder, time, *texts):
    common = {"sessionId": session, "cwd": str(folder), "timestamp": time.isoformat()}
    records = [
        {"type": role, "uuid": f"{session}-{role}", "message": {"role": role, "content": text}, **common}
        for role, text in zip(("user", "assistant"), texts, strict=False)
    ]
    path = machine.home / ".claude" / "projects" / folder.name / f"{session}.jsonl"
    machine.write(path, "".join(json.dumps(record) + "\n" for record in records))


class Person:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()
        await self.wait_until(lambda: not self.app.worker.pending())
        await self.pilot.pause()

    async def wait_until(self, holds):
        async with asyncio.timeout(60):
            while not holds():
                await self.pilot.pause(0.02)

    @property
    def sources(self):
        return sorted(item.source for item in self.app.items)

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def highlighted(self):
        text = self.app.query_one("#text").content
        return [text.plain[span.start : span.end] for span in text.spans if span.style == MATCH]


@pytest.fixture
def browse(machine):
    def run(query, script, size=(80, 24), **variables):
        async def session():
            async with app.run_test(size=size, notifications=True) as pilot:
                person = Person(pilot)
                await person.press()
                await script(person)

        app = Browser(str(machine.project), machine.variables | variables, Search(query))
        asyncio.run(session())
        return app

    return run


def test_it_opens_on_recent_activity_and_searches_as_one_types(machine, browse):
    machine.write(".trellis/workspace/dev/journal-1.md", "# Journal\n\n## Session 1: First\n\n## Session 2: Latest\n")

    async def script(person):
        assert person.sources == ["claude", "docs", "journal"]
        assert all(text in person.screen for text in ("Recent activity", "Why is the callback slow?", "Latest"))
        await person.press(*"retried")
        assert person.sources == ["docs"] and person.highlighted[-1] == "retried"
        assert "A callback is retried five times." in person.screen
        await person.press("ctrl+u", *"zzqq")
        assert "No matches for zzqq in 2 notes and 1 session" in person.screen

    browse("", script)


def test_keys_filter_by_scope_date_kind_and_agent(machine, browse):
    converse(machine, "far", machine.home / "blog", datetime(2020, 1, 1, tzinfo=UTC), "Is a callback signed?")

    async def script(person):
        for keys, expected in [
            ([], ["claude", "docs"]),
            (["ctrl+g"], ["claude", "claude", "docs"]),
            (["ctrl+n"], ["claude", "claude"]),
            (["ctrl+s"], ["claude"]),
            (["ctrl+n", *["ctrl+s"] * 4, "ctrl+t"], ["docs"]),
        ]:
            await person.press(*keys)
            assert person.sources == expected, keys
        assert "kind notes" in person.screen and "in all projects" in person.screen

    browse("callback", script)


@pytest.mark.parametrize("size", [(80, 24), (130, 30)])
def test_chinese_and_markup_are_shown_as_written(machine, browse, size):
    markup = "[/] [red]x[/red] [@click=app.quit]y Vec<T>"
    machine.write("docs/[b]回调.md", f"# 回调\n\n{'别的内容。' * 200}\n\n回调失败后重试 {markup} \x1b[2J\n")
    converse(machine, "chinese", machine.project, datetime.now(UTC), f"回调失败怎么办 {markup}")

    async def script(person):
        for _ in range(2):
            preview = person.app.query_one("#text").content.plain
            assert markup in " ".join(preview.split()) and "\x1b" not in person.screen
            assert any("回调失败" in text for text in person.highlighted)
            # The query, both rows, and the preview, which scrolls to its match a frame or two after it is drawn.
            await person.wait_until(lambda: person.screen.count("回调失败") >= 4)
            assert {cell_len(line) for line in person.screen.split("\n")} == {size[0]}
            await person.press("down")
        assert "docs/[b]回调.md" in person.screen

    browse("回调失败", script, size)


def test_lineage_is_shown_and_leads_to_the_successor(machine, browse):
    machine.write("docs/old.md", "---\nsuperseded_by: docs/retries.md\n---\n# Old\n\nPoll the gateway for ever.\n")

    async def script(person):
        await person.press("down")
        assert "superseded by docs/retries.md" in person.screen
        await person.press("ctrl+y", "ctrl+l")
        assert person.app.clipboard == machine.hits("poll gateway")[1]["ref"]
        assert "retried five times" in person.app.query_one("#text").content.plain

    browse("poll gateway", script)


def test_enter_opens_a_note_at_its_line_and_shows_the_edit(machine, browse, monkeypatch):
    monkeypatch.setattr(Browser, "suspend", lambda _: nullcontext())  # there is no terminal to give up
    editor = machine.write("../my editor.py", "import sys; open(sys.argv[2], 'a').write('Opened at ' + sys.argv[1])")

    async def script(person):
        await person.press("enter")
        assert "Opened at +5" in person.screen

    browse("five times", script, EDITOR=f'"{sys.executable}" "{editor}"')


def test_without_an_editor_it_says_what_to_set(browse):
    async def script(person):
        await person.press("enter")
        assert "Set EDITOR" in person.screen

    browse("five times", script)


def test_an_editor_gets_the_line_in_its_own_way(machine):
    program = machine.write("../bin/code.exe", "")
    program.chmod(0o755)
    variables = {"VISUAL": "code.exe --wait", "EDITOR": "vi", "PATH": str(program.parent)}
    assert editor_command(variables, Path("{a}.md"), 7) == [str(program), "--wait", "--goto", "{a}.md:7"]


def test_enter_on_a_turn_leaves_with_the_command_that_resumes_it(machine, browse):
    async def script(person):
        assert "user: Why is the callback slow?" in person.screen
        await person.press("enter")

    assert browse("lock", script).return_value == {
        "command": ["claude", "--resume", "today"],
        "cwd": str(machine.project),
    }


def test_typing_goes_on_during_a_slow_search_and_only_the_last_query_follows(browse, monkeypatch):
    async def script(person):
        release, asked, recall = threading.Event(), [], person.app.memory.recall

        def slow(query, **options):
            asked.append(query)
            release.wait(60)
            return recall(query, **options)

        monkeypatch.setattr(person.app.memory, "recall", slow)
        await person.pilot.press(*"lock", "enter")
        assert person.app.query_one("#query").value == "lock" and person.sources == ["claude", "docs"]
        release.set()
        await person.press()
        assert len(asked) <= 2 and asked[-1] == "lock" and person.sources == ["claude"]

    assert browse("", script).return_value is None


def test_a_failed_search_is_explained_and_the_next_one_works(machine, browse):
    config = machine.write(machine.home / ".config/mini-trellis/config.yaml", "history: [")

    async def script(person):
        assert "The search failed" in person.screen and person.sources == []
        config.unlink()
        await person.press("k")
        assert person.sources == ["claude"]

    browse("loc", script)


def test_in_a_pipe_it_points_to_recall(machine):
    done = machine.run("mem", "browse")
    assert done.returncode == 2 and "mem recall" in done.stderr


def test_keys_that_arrive_together_are_applied_in_order(browse):
    async def script(person):
        for key in ["x", "ctrl+u", *"lox", "backspace", "k", "left", "c"]:
            person.app.post_message(Key(key, key if len(key) == 1 else None))
        await person.press()

    assert browse("", script).search.query == "lock"


def test_an_editor_may_have_a_space_in_its_path(machine):
    program = machine.write("../Sublime Text/subl.exe", "")
    program.chmod(0o755)
    assert editor_command({"EDITOR": str(program)}, Path("a.md"), 7) == [str(program), "a.md:7"]


def test_recent_activity_has_the_journals_entry_and_not_its_index(machine, memory):
    machine.write(".trellis/.developer", "name=dev\n")
    machine.mem("remember", "--title", "Cap retries")
    assert [item.text for item in find(memory, Search(kind="journal")).items] == ["Cap retries"]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_it_does_not_open_a_screen_that_no_key_could_reach(machine):
    ours, terminal = os.openpty()
    done = subprocess.run([COMMAND, "mem", "browse"], input=b"", stdout=terminal, stderr=subprocess.PIPE, timeout=60)
    os.close(ours)
    os.close(terminal)
    assert done.returncode == 2 and b"needs a terminal" in done.stderr
