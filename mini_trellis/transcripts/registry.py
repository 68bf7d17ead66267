"""Every agent whose history we read. This file is imported on each call, so it imports no reader."""

from __future__ import annotations

import os

from mini_trellis.transcripts.agent import Agent, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from mini_trellis.environment import Environment


def _below(variable: str, default: str, *folders: str) -> Callable[[Environment], list[str]]:
    """Folders in an agent's home, which a variable may move."""
    return lambda environment: [os.path.join(environment.folder(variable, default), name) for name in folders]


def _retention(agent: str) -> Callable[[str], float]:
    def days(root: str) -> float:
        from mini_trellis.transcripts import retention

        return float(getattr(retention, agent)(root))

    return days


_CORE_AGENTS = (
    Agent(
        "claude",
        "Claude Code",
        Store(
            "claude",
            _below("CLAUDE_CONFIG_DIR", ".claude", "projects"),
            ("*/*.jsonl", "*/*/subagents/**/agent-*.jsonl"),
            resumable=True,
            grouped=True,
        ),
        variables=("CLAUDE_CONFIG_DIR",),
        resume=("claude", "--resume", "{id}"),
        recorded=True,
        retention=_retention("claude"),
        session_var="CLAUDE_CODE_SESSION_ID",
    ),
    Agent(
        "codex",
        "Codex",
        Store(
            "codex", _below("CODEX_HOME", ".codex", "sessions", "archived_sessions"), ("**/rollout-*",), resumable=True
        ),
        variables=("CODEX_HOME",),
        resume=("codex", "resume", "{id}"),
        recorded=True,
        session_var="CODEX_THREAD_ID",
    ),
)

AGENTS: dict[str, Agent] = {agent.name: agent for agent in _CORE_AGENTS}
