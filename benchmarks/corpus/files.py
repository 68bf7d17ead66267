"""Agents that append JSON lines to one file a session: Claude Code, Codex, pi and Gemini CLI."""

import hashlib
import random
import re
from pathlib import Path

import orjson

from benchmarks.corpus.recorder import Identity, Json, Recorder, iso, uuid

_USAGE = {"input_tokens": 9, "cache_creation_input_tokens": 812, "cache_read_input_tokens": 48210, "output_tokens": 240}


class LineRecorder(Recorder):
    def __init__(self, home: Path, session: Identity, rng: random.Random) -> None:
        super().__init__(home, session, rng)
        self.lines: list[bytes] = []
        self.last: Json = {}

    def write(self, record: Json) -> None:
        self.last = record
        self.lines.append(self.encode(record))

    def resume(self) -> None:
        self.last = orjson.loads(self.path.read_bytes().rsplit(b"\n", 2)[-2])

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(b"\n".join([*self.lines, b""]))


class Claude(LineRecorder):
    @staticmethod
    def native_id(uuid: str, sub_agent: bool) -> str:
        return "a" + uuid.replace("-", "")[:16] if sub_agent else uuid

    @property
    def path(self) -> Path:
        folder = self.home / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", self.session.cwd)
        if self.session.parent:
            return folder / self.session.parent / "subagents" / f"agent-{self.session.id}.jsonl"
        return folder / f"{self.session.id}.jsonl"

    def begin(self, title: str, instructions: str) -> None:
        listing = {"type": "skill_listing", "content": instructions}
        self._entry({"attachment": listing, "type": "attachment"})

    def say(self, role: str, text: str) -> None:
        if role == "user":
            self._user(text)
        else:
            self._assistant({"type": "text", "text": text})

    def think(self, text: str) -> None:
        self._assistant({"type": "thinking", "thinking": text, "signature": self.token() * 12})

    def shell(self, command: str, output: str, failed: bool) -> None:
        output = f"Exit code 1\n{output}" if failed else output
        details = f"Error: {output}" if failed else {"stdout": output, "stderr": "", "interrupted": False}
        self._tool("Bash", {"command": command, "description": "Run a project command"}, output, details, failed)

    def read(self, path: str, text: str) -> None:
        self._tool("Read", {"file_path": path}, text, {"type": "text", "file": {"filePath": path, "content": text}})

    def edit(self, path: str, old: str, new: str) -> None:
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        details = {"filePath": path, "oldString": old, "newString": new, "userModified": False}
        self._tool("Edit", arguments, f"The file {path} has been updated successfully.", details)

    def _tool(self, name: str, arguments: Json, output: str, details: object, failed: bool = False) -> None:
        call = self.token("toolu_")
        self._assistant({"type": "tool_use", "id": call, "name": name, "input": arguments})
        result = {"tool_use_id": call, "type": "tool_result", "content": output, "is_error": failed}
        self._user([result], toolUseResult=details, sourceToolAssistantUUID=self.last["uuid"])

    def _user(self, content: object, **extra: object) -> None:
        self._entry({"type": "user", "message": {"role": "user", "content": content}}, **extra)

    def _assistant(self, block: Json) -> None:
        message = {
            "id": self.token("msg_"),
            "type": "message",
            "role": "assistant",
            "model": "claude-opus-5-6",
            "content": [block],
            "stop_reason": "end_turn" if block["type"] == "text" else "tool_use",
            "stop_sequence": None,
            "usage": _USAGE,
        }
        self._entry({"message": message, "requestId": self.token("req_"), "type": "assistant"})

    def _entry(self, body: Json, **extra: object) -> None:
        session = self.session
        self.write(
            {
                "parentUuid": self.last.get("uuid"),
                "isSidechain": bool(session.parent),
                **({"agentId": session.id} if session.parent else {}),
                **body,
                "uuid": uuid(self.rng),
                "timestamp": iso(self.now),
                **extra,
                "userType": "external",
                "entrypoint": "cli",
                "cwd": session.cwd,
                "sessionId": session.parent or session.id,
                "version": "2.1.358",
                "gitBranch": "main",
            }
        )


class Codex(LineRecorder):
    """Codex writes most things twice: as the model saw them, and as an event for its own interface."""

    turn = ""

    @property
    def path(self) -> Path:
        started = iso(self.session.started)
        name = f"rollout-{started[:19].replace(':', '-')}-{self.session.id}.jsonl"
        return self.home.joinpath(".codex", "sessions", *started[:10].split("-"), name)

    def begin(self, title: str, instructions: str) -> None:
        session = self.session
        spawned = {"subagent": {"thread_spawn": {"parent_thread_id": session.parent, "depth": 1}}}
        meta = {
            "session_id": session.parent or session.id,
            "id": session.id,
            **({"parent_thread_id": session.parent} if session.parent else {}),
            "timestamp": iso(self.now),
            "cwd": session.cwd,
            "originator": "codex-tui",
            "cli_version": "0.177.4",
            "source": spawned if session.parent else "cli",
            "thread_source": "subagent" if session.parent else "user",
            "model_provider": "openai",
            "base_instructions": {"text": instructions},
            "history_mode": "paginated",
            "git": {"commit_hash": self.token(), "branch": "main"},
        }
        self._entry("session_meta", meta)
        context = f"<environment_context>\n  <cwd>{session.cwd}</cwd>\n  <shell>bash</shell>\n</environment_context>"
        self._message("user", context, "environments.environment_context")

    def say(self, role: str, text: str) -> None:
        if role == "user":
            self.turn = uuid(self.rng)
            self._entry("event_msg", {"type": "task_started", "turn_id": self.turn})
            self._entry("turn_context", {"turn_id": self.turn, "cwd": self.session.cwd, "model": "gpt-6.3-astra"})
            self._message(role, text, "user.text")
            self._completed("UserMessage", content=[{"type": "text", "text": text, "text_elements": []}])
        else:
            self._completed("AgentMessage", content=[{"type": "Text", "text": text}], phase="commentary")
            self._message(role, text, "unknown")

    def think(self, text: str) -> None:
        self._completed("Reasoning", summary_text=[text], raw_content=[])
        summary = [{"type": "summary_text", "text": text}]
        self._item("reasoning", summary=summary, content=None, encrypted_content=self.token() * 40)

    def shell(self, command: str, output: str, failed: bool) -> None:
        call = self._script(f"const r = await tools.exec_command({{cmd: {orjson.dumps(command).decode()}}});")
        self._completed(
            "CommandExecution",
            command=["/bin/bash", "-lc", command],
            cwd=Path(self.session.cwd).as_uri(),
            parsed_cmd=[{"type": "unknown", "cmd": command}],
            source="unified_exec_startup",
            status="failed" if failed else "completed",
            aggregated_output=output,
            exit_code=int(failed),
        )
        self._output(call, output)

    def edit(self, path: str, old: str, new: str) -> None:
        diff = "@@\n-" + old.replace("\n", "\n-") + "\n+" + new.replace("\n", "\n+")
        patch = f"*** Begin Patch\n*** Update File: {path}\n{diff}\n*** End Patch"
        call = self._script(f"await tools.apply_patch({orjson.dumps(patch).decode()});")
        self._completed("FileChange", changes={path: {"type": "update", "unified_diff": diff}}, status="completed")
        self._output(call, f"Success. Updated the following files:\nM {path}\n")

    def _script(self, source: str) -> str:
        call = self.token("call_")
        self._item("custom_tool_call", status="completed", call_id=call, name="exec", input=source)
        return call

    def _output(self, call: str, text: str) -> None:
        parts = [{"type": "input_text", "text": part} for part in ("Script completed\nOutput:\n", text)]
        self._item("custom_tool_call_output", call_id=call, output=parts)
        usage = {"total_token_usage": _USAGE, "last_token_usage": _USAGE, "model_context_window": 258400}
        self._entry("event_msg", {"type": "token_count", "info": usage})

    def _message(self, role: str, text: str, kind: str) -> None:
        self._item(
            "message",
            role=role,
            content=[{"type": "input_text" if role == "user" else "output_text", "text": text}],
            internal_chat_message_metadata_passthrough={"turn_id": self.turn, "content_item_kinds": [kind]},
        )

    def _item(self, kind: str, **fields: object) -> None:
        self._entry("response_item", {"type": kind, "id": self.token("item_"), **fields})

    def _completed(self, kind: str, **fields: object) -> None:
        item = {"type": kind, "id": self.token(), **fields}
        event = {"type": "item_completed", "thread_id": self.session.id, "turn_id": self.turn, "item": item}
        self._entry("event_msg", event)

    def _entry(self, kind: str, payload: Json) -> None:
        ordinal = self.last.get("ordinal", -1) + 1
        self.write({"timestamp": iso(self.now), "ordinal": ordinal, "type": kind, "payload": payload})


class Pi(LineRecorder):
    @property
    def path(self) -> Path:
        folder = "--" + re.sub(r"[/\\:]", "-", self.session.cwd.lstrip("/")) + "--"
        name = f"{re.sub('[:.]', '-', iso(self.session.started))}_{self.session.id}.jsonl"
        return self.home / ".pi" / "agent" / "sessions" / folder / name

    def begin(self, title: str, instructions: str) -> None:
        session = self.session
        self.write({"type": "session", "version": 3, "id": session.id, "timestamp": iso(self.now), "cwd": session.cwd})
        self.last = {}
        self._message("system", "", sections={"preamble": instructions})

    def say(self, role: str, text: str) -> None:
        self._message(role, [{"type": "text", "text": text}])

    def think(self, text: str) -> None:
        self._message("assistant", [{"type": "thinking", "thinking": text}], usage=_USAGE)

    def shell(self, command: str, output: str, failed: bool) -> None:
        self._tool("bash", {"command": command}, output, failed)

    def edit(self, path: str, old: str, new: str) -> None:
        self._tool("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}, "Replaced 1 block.", False)

    def _tool(self, name: str, arguments: Json, output: str, failed: bool) -> None:
        call = {"type": "toolCall", "id": self.token("toolu_"), "name": name, "arguments": arguments}
        self._message("assistant", [call], usage=_USAGE, stopReason="toolUse")
        content = [{"type": "text", "text": output}]
        self._message("toolResult", content, toolCallId=call["id"], toolName=name, isError=failed)

    def _message(self, role: str, content: object, **fields: object) -> None:
        link = {"id": self.token()[:8], "parentId": self.last.get("id"), "timestamp": iso(self.now)}
        self.write({"type": "message", **link, "message": {"role": role, "content": content, **fields}})


class Gemini(LineRecorder):
    @property
    def path(self) -> Path:
        name = f"session-{iso(self.session.started)[:16].replace(':', '-')}-{self.session.id[:8]}.jsonl"
        return self.home / ".gemini" / "tmp" / Path(self.session.cwd).name / "chats" / name

    def begin(self, title: str, instructions: str) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        (self.path.parent.parent / ".project_root").write_bytes(self.session.cwd.encode())
        times = {"startTime": iso(self.now), "lastUpdated": iso(self.now)}
        project = hashlib.sha256(self.session.cwd.encode()).hexdigest()
        self.write({"sessionId": self.session.id, "projectHash": project, **times, "kind": "main"})
        self.say("user", f"<session_context>\n{instructions}\n</session_context>")

    def say(self, role: str, text: str) -> None:
        if role == "user":
            self._message("user", [{"text": text}])
        else:
            self._message("gemini", text)

    def think(self, text: str) -> None:
        self._message("gemini", "", thoughts=[{"subject": "Planning", "description": text}])

    def shell(self, command: str, output: str, failed: bool) -> None:
        self._tool("run_shell_command", {"command": command}, f"Output: {output}" + "\nExit Code: 1" * failed)

    def edit(self, path: str, old: str, new: str) -> None:
        self._tool("replace", {"file_path": path, "old_string": old, "new_string": new}, "Modified the file.")

    def _tool(self, name: str, arguments: Json, output: str) -> None:
        call = {"id": self.token(), "name": name}
        result = [{"functionResponse": {**call, "response": {"output": output}}}]
        self._message("gemini", "", toolCalls=[{**call, "args": arguments, "result": result, "status": "success"}])

    def _message(self, kind: str, content: object, **fields: object) -> None:
        self.write({"id": uuid(self.rng), "timestamp": iso(self.now), "type": kind, "content": content, **fields})
        self.write({"$set": {"lastUpdated": iso(self.now)}})
