"""Writing Claude Code sessions into a scratch home."""

import json
import os
import re
import time
from datetime import UTC, datetime

DAY = 86_400
MARCH_1 = datetime(2026, 3, 1, 12, tzinfo=UTC).timestamp()


class Chat:
    def __init__(
        self, machine, name="aaaa1111-0000-4000-8000-00000000c0de", cwd=None, at=MARCH_1, parent=None, store=None
    ):
        self.id, self.cwd, self.time, self._parent = name, str(cwd or machine.project), at, parent
        folder = (store or machine.home / ".claude") / "projects" / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        self.path = folder / (f"{parent.id}/subagents/agent-{name}.jsonl" if parent else f"{name}.jsonl")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._calls = 0

    def line(self, role, content, **more):
        self.time += 1
        record = {
            "type": role,
            "cwd": self.cwd,
            "sessionId": self._parent.id if self._parent else self.id,
            "timestamp": datetime.fromtimestamp(self.time, UTC).isoformat(),
            "message": {"role": role, "content": content},
            **more,
        }
        return json.dumps(record).encode() + b"\n"

    def append(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def user(self, text):
        return self.append(self.line("user", text))

    def agent(self, text):
        return self.append(self.line("assistant", [{"type": "text", "text": text}]))

    def talk(self, *texts):
        for number, text in enumerate(texts):
            self.agent(text) if number % 2 else self.user(text)
        return self

    def tool(self, name, fails=None, **arguments):
        self._calls += 1
        call = f"toolu_{self._calls}"
        self.append(self.line("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}]))
        if fails:
            result = {"type": "tool_result", "tool_use_id": call, "content": fails, "is_error": True}
            self.append(self.line("user", [result]))
        return self

    def shell(self, command, fails=None):
        return self.tool("Bash", fails, command=command)

    def compact(self, summary="A summary."):
        self.append(self.line("system", "", subtype="compact_boundary"))
        return self.append(self.line("user", summary, isCompactSummary=True))

    def age(self, days):
        then = time.time() - days * DAY
        os.utime(self.path, (then, then))
        return self


def excerpts(hits):
    return " ".join(hit["excerpt"] for hit in hits)


def paths(hits):
    return [hit.get("path") or hit["sessionId"] for hit in hits]


def codes(result):
    return [notice["code"] for notice in result["warnings"]]
