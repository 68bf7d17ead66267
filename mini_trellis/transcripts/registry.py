"""Every agent whose history we read. This file is imported on each call, so it imports no reader."""

from __future__ import annotations

import os

from mini_trellis.transcripts.agent import Agent, Store
from mini_trellis.transcripts.more_agents import MORE_AGENTS
from mini_trellis.transcripts.more_roots import below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from mini_trellis.environment import Environment


def _retention(agent: str) -> Callable[[str], float]:
    def days(root: str) -> float:
        from mini_trellis.transcripts import retention

        return float(getattr(retention, agent)(root))

    return days


def project_hash(path: str) -> str:
    """What Gemini CLI, and Qwen Code at first, recorded instead of a project's path."""
    import hashlib

    return hashlib.sha256(os.fsencode(path)).hexdigest()


def _gemini_roots(environment: Environment) -> list[str]:
    return [os.path.join(environment.folder("GEMINI_CLI_HOME"), ".gemini", "tmp")]


def _qwen_roots(folder: str) -> Callable[[Environment], list[str]]:
    def roots(environment: Environment) -> list[str]:
        variable = "QWEN_RUNTIME_DIR" if environment.variables.get("QWEN_RUNTIME_DIR") else "QWEN_HOME"
        return [os.path.join(environment.folder(variable, ".qwen"), folder)]

    return roots


def _opencode_home(environment: Environment) -> str:
    """The same on every system."""
    return os.path.join(environment.folder("XDG_DATA_HOME", ".local", "share"), "opencode")


def _opencode_named_database(environment: Environment) -> list[str]:
    name = environment.variables.get("OPENCODE_DB")
    return [os.path.join(_opencode_home(environment), environment.expand(name))] if name else []


def _pi_roots(environment: Environment) -> list[str]:
    return [os.path.join(environment.folder("PI_CODING_AGENT_DIR", ".pi", "agent"), "sessions")]


def _pi_moved_roots(environment: Environment) -> list[str]:
    """A folder that a variable or pi's settings name, where all projects' sessions lie side by side."""
    default = _pi_roots(environment)[0]
    folder = environment.variables.get("PI_CODING_AGENT_SESSION_DIR")
    folder = environment.expand(folder or _pi_session_folder(os.path.dirname(default)) or "")
    return [folder] if os.path.isabs(folder) and folder != default else []


def _pi_session_folder(settings_folder: str) -> str | None:
    path = os.path.join(settings_folder, "settings.json")
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            settings = file.read()
        if b'"sessionDir"' not in settings:
            return None
        from mini_trellis.transcripts.decoding import loads

        folder = loads(settings)["sessionDir"]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return folder if isinstance(folder, str) else None


_CORE_AGENTS = (
    Agent(
        "claude",
        "Claude Code",
        Store(
            "claude",
            below("CLAUDE_CONFIG_DIR", ".claude", "projects"),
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
            "codex", below("CODEX_HOME", ".codex", "sessions", "archived_sessions"), ("**/rollout-*",), resumable=True
        ),
        variables=("CODEX_HOME",),
        resume=("codex", "resume", "{id}"),
        recorded=True,
        session_var="CODEX_THREAD_ID",
    ),
    Agent(
        "opencode",
        "OpenCode",
        Store(
            "opencode",
            lambda environment: [] if environment.variables.get("OPENCODE_DB") else [_opencode_home(environment)],
            ("opencode*.db",),
            database=True,
        ),
        Store("opencode", _opencode_named_database, database=True),
        Store(
            "opencode_files",
            lambda environment: [os.path.join(_opencode_home(environment), "storage")],
            ("session/*/*.json",),
        ),
        variables=("XDG_DATA_HOME", "OPENCODE_DB"),
        resume=("opencode", "-s", "{id}"),
        recorded=True,
        session_var="OPENCODE_SESSION_ID",
    ),
    Agent(
        "pi",
        "pi",
        Store("pi", _pi_roots, ("*/*.jsonl",), resumable=True, grouped=True),
        Store("pi", _pi_moved_roots, ("**/*.jsonl",), resumable=True),
        Store("pi", patterns=("**/*.jsonl",), resumable=True, in_project=".pi/sessions"),  # the usual `sessionDir`
        variables=("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"),
        resume=("pi", "--session", "{path}"),
        recorded=True,
        session_var="PI_SESSION_ID",
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        Store("gemini", _gemini_roots, ("*/chats/**/*.jsonl", "*/chats/**/*.json"), grouped=True, encode=project_hash),
        variables=("GEMINI_CLI_HOME",),
        resume=("gemini", "--resume", "{id}"),
        recorded=True,
        retention=_retention("gemini"),
    ),
    Agent(
        "qwen",
        "Qwen Code",
        Store(
            "qwen",
            _qwen_roots("projects"),
            ("*/chats/*.jsonl", "*/chats/archive/*.jsonl", "*/subagents/*/agent-*.jsonl"),
            resumable=True,
            grouped=True,
        ),
        Store("gemini", _qwen_roots("tmp"), ("*/chats/*.json",), grouped=True, encode=project_hash),
        variables=("QWEN_RUNTIME_DIR", "QWEN_HOME"),
        resume=("qwen", "--resume", "{id}"),
        recorded=True,
        session_var="QWEN_CODE_SESSION_ID",
        records_late=True,
    ),
    Agent(
        "copilot",
        "Copilot CLI",
        Store(
            "copilot",
            below("COPILOT_HOME", ".copilot", "session-state"),
            ("*/events.jsonl", "*.jsonl"),
            resumable=True,
            grouped=True,
        ),
        variables=("COPILOT_HOME",),
        resume=("copilot", "--resume", "{id}"),
        recorded=True,
        session_var="COPILOT_AGENT_SESSION_ID",
        records_late=True,
    ),
)

AGENTS: dict[str, Agent] = {agent.name: agent for agent in (*_CORE_AGENTS, *MORE_AGENTS)}
