"""Agents that keep every session in one SQLite file: OpenCode and the Cursor editor."""

import random
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import orjson

from benchmarks.corpus.recorder import Identity, Json, Recorder, iso, uuid


class DatabaseRecorder(Recorder):
    schema = ""

    def __init__(self, home: Path, session: Identity, rng: random.Random) -> None:
        super().__init__(home, session, rng)
        self.title = ""
        self.rows: list[tuple[object, ...]] = []
        self.messages: list[tuple[object, ...]] = []

    @property
    def milliseconds(self) -> int:
        return int(self.now * 1000)

    def begin(self, title: str, instructions: str) -> None:
        self.title = title

    def create(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.connect() as database:
            database.executescript(f"pragma journal_mode = wal; {self.schema}")

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=600)) as database, database:
            database.execute("pragma synchronous = off")
            yield database


class OpenCode(DatabaseRecorder):
    schema = """
        create table project (id text primary key, worktree text not null);
        create table session (
            id text primary key, project_id text not null, parent_id text, slug text not null, directory text not null,
            title text not null, version text not null, time_created integer not null, time_updated integer not null,
            revert text, time_archived integer);
        create table message (
            id text primary key, session_id text not null, time_created integer not null,
            time_updated integer not null, data text not null);
        create table part (
            id text primary key, message_id text not null, session_id text not null, time_created integer not null,
            time_updated integer not null, data text not null);
        create index message_session_time_created_id_idx on message (session_id, time_created, id);
        create index part_message_id_id_idx on part (message_id, id);
        create index part_session_idx on part (session_id);
        create index session_project_idx on session (project_id);
        create index session_parent_idx on session (parent_id);
    """

    @staticmethod
    def native_id(uuid: str, sub_agent: bool) -> str:
        return "ses_" + uuid.replace("-", "")[:26]

    @property
    def path(self) -> Path:
        return self.home / ".local" / "share" / "opencode" / "opencode.db"

    def resume(self) -> None:
        """Rows are ordered by time alone, so there is nothing to look up."""

    def say(self, role: str, text: str) -> None:
        self._part(role, {"type": "text", "text": text})

    def think(self, text: str) -> None:
        self._part("assistant", {"type": "reasoning", "text": text})

    def shell(self, command: str, output: str, failed: bool) -> None:
        self._tool("bash", {"command": command}, output, {"output": output, "exit": int(failed)})

    def edit(self, path: str, old: str, new: str) -> None:
        self._tool("edit", {"filePath": path, "oldString": old, "newString": new}, "Edit applied successfully.", {})

    def save(self) -> None:
        session, project = self.session, Path(self.session.cwd).name
        row = (session.id, project, session.parent, session.cwd, self.title, int(session.started * 1000))
        with self.connect() as database:
            database.execute("insert or ignore into project values (?, ?)", (project, session.cwd))
            database.execute("insert or ignore into session values (?,?,?,'slug',?,?,'1.19.5',?,0,null,null)", row)
            database.execute("update session set time_updated = ? where id = ?", (self.milliseconds, session.id))
            database.executemany("insert into message values (?, ?, ?, ?, ?)", self.messages)
            database.executemany("insert into part values (?, ?, ?, ?, ?, ?)", self.rows)

    def _tool(self, name: str, arguments: Json, output: str, metadata: Json) -> None:
        state = {"status": "completed", "input": arguments, "output": output, "metadata": metadata}
        self._part("assistant", {"type": "tool", "tool": name, "callID": self.token("call_"), "state": state})

    def _part(self, role: str, part: Json) -> None:
        now = self.milliseconds
        key = f"{now:012x}{self.token()[:14]}"
        message = {"role": role, "time": {"created": now, "completed": now}, "agent": "build"}
        self.messages.append((f"msg_{key}", self.session.id, now, now, self.encode(message).decode()))
        self.rows.append((f"prt_{key}", f"msg_{key}", self.session.id, now, now, self.encode(part).decode()))


class Cursor(DatabaseRecorder):
    schema = """
        create table ItemTable (key text unique on conflict replace, value blob);
        create table cursorDiskKV (key text unique on conflict replace, value blob);
    """

    @property
    def path(self) -> Path:
        settings = {"darwin": "Library/Application Support", "win32": "AppData/Roaming"}.get(sys.platform, ".config")
        return self.home / settings / "Cursor" / "User" / "globalStorage" / "state.vscdb"

    def resume(self) -> None:
        with self.connect() as database:
            query = "select value from cursorDiskKV where key = ?"
            composer = orjson.loads(database.execute(query, (f"composerData:{self.session.id}",)).fetchone()[0])
        self.title = composer["name"]
        self.messages = [(header["bubbleId"], header["type"]) for header in composer["fullConversationHeadersOnly"]]

    def say(self, role: str, text: str) -> None:
        self._bubble(1 if role == "user" else 2, text)

    def think(self, text: str) -> None:
        self._bubble(2, "", thinking={"text": text})

    def shell(self, command: str, output: str, failed: bool) -> None:
        self._tool("run_terminal_cmd", {"command": command}, {"output": output, "exitCodeV2": int(failed)})

    def edit(self, path: str, old: str, new: str) -> None:
        self._tool("search_replace", {"file_path": path, "old_string": old, "new_string": new}, {})

    def save(self) -> None:
        composer = {
            "composerId": self.session.id,
            "name": self.title,
            "createdAt": int(self.session.started * 1000),
            "lastUpdatedAt": self.milliseconds,
            "fullConversationHeadersOnly": [{"bubbleId": bubble, "type": kind} for bubble, kind in self.messages],
            "workspaceIdentifier": {"id": Path(self.session.cwd).name, "uri": {"fsPath": self.session.cwd}},
        }
        self.rows.append((f"composerData:{self.session.id}", self.encode(composer).decode()))
        with self.connect() as database:
            database.executemany("insert into cursorDiskKV values (?, ?)", self.rows)

    def _tool(self, name: str, arguments: Json, result: Json) -> None:
        encoded = {"rawArgs": orjson.dumps(arguments).decode(), "result": orjson.dumps(result).decode()}
        self._bubble(2, "", capabilityType=15, toolFormerData={"name": name, "status": "completed", **encoded})

    def _bubble(self, kind: int, text: str, **fields: object) -> None:
        key = uuid(self.rng)
        bubble = {"bubbleId": key, "type": kind, "text": text, "createdAt": iso(self.now), **fields}
        self.messages.append((key, kind))
        self.rows.append((f"bubbleId:{self.session.id}:{key}", self.encode(bubble).decode()))
