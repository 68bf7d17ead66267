"""Lists every agent whose history we read. This file is imported on each call, so it imports no reader."""

import os
from collections.abc import Callable

from mini_trellis.transcripts import roots
from mini_trellis.transcripts.path_encodings import md5, replaced_by_reverts, sha256, short_sha256, slug
from mini_trellis.transcripts.spec import Agent, StoreSpec

_APP = ("XDG_CONFIG_HOME", "APPDATA")
_LOCAL_DATA = ("XDG_DATA_HOME", "LOCALAPPDATA")
_TASKS = ("*/api_conversation_history.json",)
_SUBAGENTS = "*/*/subagents/agent-*.jsonl"


def _retention(agent: str) -> Callable[[str], float]:
    def days(root: str) -> float:
        from mini_trellis.transcripts import retention

        return float(getattr(retention, agent)(root))

    return days


_ROWS = (
    Agent(
        "claude",
        "Claude Code",
        (
            StoreSpec(
                "claude.transcripts",
                roots.below("CLAUDE_CONFIG_DIR", ".claude", "projects"),
                ("*/*.jsonl", "*/*/subagents/**/agent-*.jsonl"),
                resumable=True,
                grouped=True,
            ),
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
        (
            StoreSpec(
                "codex.rollouts",
                roots.below("CODEX_HOME", ".codex", "sessions", "archived_sessions"),
                ("**/rollout-*",),
                resumable=True,
                titles_file="session_index.jsonl",
                replaced=replaced_by_reverts,
            ),
        ),
        variables=("CODEX_HOME",),
        resume=("codex", "resume", "{id}"),
        recorded=True,
        session_var="CODEX_THREAD_ID",
    ),
    Agent(
        "opencode",
        "OpenCode",
        (
            StoreSpec(
                "opencode.database",
                lambda environment: (
                    [] if environment.variables.get("OPENCODE_DB") else [roots.opencode_home(environment)]
                ),
                ("opencode*.db",),
                database=True,
            ),
            StoreSpec("opencode.database", roots.opencode_named_database, database=True),
            StoreSpec(
                "opencode.files",
                lambda environment: [os.path.join(roots.opencode_home(environment), "storage")],
                ("session/*/*.json",),
            ),
        ),
        variables=("XDG_DATA_HOME", "OPENCODE_DB"),
        resume=("opencode", "-s", "{id}"),
        recorded=True,
        session_var="OPENCODE_SESSION_ID",
    ),
    Agent(
        "pi",
        "pi",
        (
            StoreSpec("pi", roots.pi, ("*/*.jsonl",), resumable=True, grouped=True),
            StoreSpec("pi", roots.pi_moved, ("**/*.jsonl",), configured=True, resumable=True),
            StoreSpec("pi", patterns=("**/*.jsonl",), resumable=True, in_project=".pi/sessions"),
        ),  # the usual `sessionDir`
        variables=("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"),
        resume=("pi", "--session", "{path}"),
        recorded=True,
        session_var="PI_SESSION_ID",
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        (
            StoreSpec(
                "gemini.chats", roots.gemini, ("*/chats/**/*.jsonl", "*/chats/**/*.json"), grouped=True, encode=sha256
            ),
        ),
        variables=("GEMINI_CLI_HOME",),
        resume=("gemini", "--resume", "{id}"),
        recorded=True,
        retention=_retention("gemini"),
    ),
    Agent(
        "qwen",
        "Qwen Code",
        (
            StoreSpec(
                "qwen",
                roots.qwen("projects"),
                ("*/chats/*.jsonl", "*/chats/archive/*.jsonl", "*/subagents/*/agent-*.jsonl"),
                resumable=True,
                grouped=True,
            ),
            StoreSpec("gemini.chats", roots.qwen("tmp"), ("*/chats/*.json",), grouped=True, encode=sha256),
        ),
        variables=("QWEN_RUNTIME_DIR", "QWEN_HOME"),
        resume=("qwen", "--resume", "{id}"),
        recorded=True,
        session_var="QWEN_CODE_SESSION_ID",
        records_late=True,
    ),
    Agent(
        "copilot",
        "Copilot CLI",
        (
            StoreSpec(
                "copilot",
                roots.below("COPILOT_HOME", ".copilot", "session-state"),
                ("*/events.jsonl", "*.jsonl"),
                resumable=True,
                grouped=True,
            ),
        ),
        variables=("COPILOT_HOME",),
        resume=("copilot", "--resume", "{id}"),
        recorded=True,
        session_var="COPILOT_AGENT_SESSION_ID",
        records_late=True,
    ),
    Agent(
        "cursor",
        "Cursor",
        (
            StoreSpec("cursor.editor", roots.cursor_database, database=True, encode=slug, in_editor=True),
            StoreSpec("cursor.chats", roots.cursor_chats, ("*/*/store.db", "*/store.db"), grouped=True, encode=md5),
            StoreSpec(
                "cursor.transcripts",
                roots.below("CURSOR_DATA_DIR", ".cursor", "projects"),
                ("*/agent-transcripts/**/*.jsonl", "*/agent-transcripts/**/*.txt"),
                grouped=True,
                encode=slug,
            ),
        ),
        variables=(*_APP, "CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR"),
        resume=("cursor-agent", "--resume", "{id}"),
    ),
    Agent(
        "dsh",
        "DeepSeek Harness",
        (
            StoreSpec(
                "dsh",
                roots.below("DSH_HOME", ".dsh", "sessions"),
                ("*/*/session*.jsonl.zstd", "*/*/session*.jsonl"),
                resumable=True,
                grouped=True,
            ),
        ),
        variables=("DSH_HOME",),
        recorded=True,
        session_var="DSH_SESSION_ID",
    ),
    Agent(
        "droid",
        "Droid",
        (StoreSpec("droid", roots.droid, ("*/*.jsonl", "*.jsonl"), grouped=True),),
        variables=("FACTORY_HOME_OVERRIDE",),
        resume=("droid", "--resume", "{id}"),
        recorded=True,
    ),
    Agent(
        "antigravity",
        "Antigravity",
        (
            StoreSpec(
                "antigravity.transcripts",
                roots.antigravity("brain"),
                ("*/.system_generated/logs/transcript.jsonl", "*/.system_generated/logs/transcript_full.jsonl"),
                resumable=True,
                grouped=True,
            ),
            StoreSpec("antigravity.steps", roots.antigravity("conversations"), ("*.db", "*.pb")),
        ),
        variables=("ANTIGRAVITY_APP_DATA_DIR",),
        resume=("agy", "--conversation", "{id}"),
    ),
    Agent(
        "kiro",
        "Kiro",
        (
            StoreSpec(
                "kiro.cli",
                roots.below("KIRO_HOME", ".kiro", "sessions"),
                ("cli/*.jsonl", "*/*/messages.jsonl"),
                grouped=True,
            ),
            StoreSpec("kiro.database", roots.kiro_database, database=True),
            StoreSpec(
                "kiro.editor",
                roots.kiro_editor,
                ("workspace-sessions/*/*.json", "*/*.chat"),
                grouped=True,
                encode=short_sha256,
                in_editor=True,
            ),
        ),
        variables=(*_APP, *_LOCAL_DATA, "KIRO_HOME"),
        resume=("kiro-cli", "chat", "--resume-id", "{id}"),
    ),
    Agent(
        "kilo",
        "Kilo",
        (
            StoreSpec("opencode.database", roots.kilo_home, ("kilo*.db", "opencode*.db"), database=True),
            StoreSpec("opencode.database", roots.kilo_named_database, database=True),
            StoreSpec("opencode.files", roots.kilo_files, ("session/*/*.json",)),
            StoreSpec("cline.tasks", roots.extension_tasks("kilocode.kilo-code"), _TASKS, in_editor=True),
        ),
        variables=(*_APP, "XDG_DATA_HOME", "KILO_DB"),
        resume=("kilo", "-s", "{id}"),
        recorded=True,
    ),
    Agent(
        "qoder",
        "Qoder",
        (
            StoreSpec(
                "claude.transcripts",
                roots.qoder,
                ("*.jsonl", "*/*.jsonl", "*/transcript/*.jsonl", _SUBAGENTS),
                resumable=True,
                grouped=True,
            ),
        ),
        variables=(*_APP, "QODER_CONFIG_DIR", "QODER_CLI_HOME"),
        resume=("qodercli", "--resume", "{id}"),
    ),
    Agent(
        "codebuddy",
        "CodeBuddy",
        (
            StoreSpec(
                "codebuddy.transcripts", roots.codebuddy, ("*/*.jsonl", _SUBAGENTS), resumable=True, grouped=True
            ),
            StoreSpec(
                "codebuddy.editor",
                roots.codebuddy_editor,
                tuple("*/" * depth + "history/*/*/index.json" for depth in range(4)),
                encode=md5,
                in_editor=True,
            ),
        ),
        variables=(*_LOCAL_DATA, "CODEBUDDY_CONFIG_DIR"),
        resume=("codebuddy", "-c", "-r", "{id}"),
    ),
    Agent(
        "iflow",
        "iFlow CLI",
        (
            StoreSpec(
                "iflow", lambda environment: [environment.at_home(".iflow", "projects")], ("*/*.jsonl",), grouped=True
            ),
        ),
        resume=("iflow", "--resume", "{id}"),
    ),
    Agent(
        "zcode",
        "ZCode",
        (
            StoreSpec(
                "opencode.database",
                lambda environment: [environment.at_home(".zcode", "cli", "db", "db.sqlite")],
                database=True,
            ),
        ),
    ),
    Agent(
        "grok",
        "Grok Build",
        (
            StoreSpec(
                "grok",
                roots.below("GROK_HOME", ".grok", "sessions"),
                ("*/*/updates.jsonl", "*/*/chat_history.jsonl"),
                grouped=True,
                encode=str,
            ),
        ),
        variables=("GROK_HOME",),
        resume=("grok", "--resume", "{id}"),
    ),
    Agent(
        "devin",
        "Devin CLI",
        (StoreSpec("devin", roots.devin, database=True),),
        variables=("XDG_DATA_HOME", "APPDATA", "DEVIN_DB_PATH"),
        resume=("devin", "--resume", "{id}"),
    ),
    Agent(
        "cline",
        "Cline",
        (
            StoreSpec("cline.sessions", roots.cline_sessions, ("*/*.messages.json",)),
            StoreSpec("cline.tasks", roots.cline_tasks, _TASKS),
        ),
        variables=(*_APP, "CLINE_SESSION_DATA_DIR", "CLINE_DATA_DIR", "CLINE_DIR"),
        resume=("cline", "--id", "{id}"),
        recorded=True,
    ),
    Agent(
        "roo",
        "Roo Code",
        (StoreSpec("cline.tasks", roots.extension_tasks("rooveterinaryinc.roo-cline"), _TASKS),),
        variables=_APP,
    ),
    Agent(
        "kimi",
        "Kimi Code",
        (
            StoreSpec(
                "kimi.code",
                roots.below("KIMI_CODE_HOME", ".kimi-code", "sessions"),
                ("*/*/agents/*/wire.jsonl",),
                grouped=True,
            ),
            StoreSpec(
                "kimi.cli",
                roots.below("KIMI_SHARE_DIR", ".kimi", "sessions"),
                ("*/*/wire.jsonl",),
                grouped=True,
                encode=md5,
                in_editor=True,
            ),
        ),
        variables=("KIMI_CODE_HOME", "KIMI_SHARE_DIR"),
        resume=("kimi", "--session", "{id}"),
        recorded=True,
    ),
    Agent(
        "goose",
        "Goose",
        (
            StoreSpec("goose.database", roots.goose, ("sessions.db",), database=True),
            StoreSpec("goose.files", roots.goose, ("*.jsonl",)),
        ),
        variables=("XDG_DATA_HOME", "APPDATA", "GOOSE_PATH_ROOT"),
        resume=("goose", "session", "--resume", "--session-id", "{id}"),
    ),
    Agent(
        "vscode",
        "Copilot Chat in VS Code",
        (
            StoreSpec(
                "vscode.chats",
                roots.vscode("workspaceStorage"),
                ("*/chatSessions/*.jsonl", "*/chatSessions/*.json"),
                grouped=True,
            ),
            StoreSpec("vscode.chats", roots.vscode("globalStorage", "emptyWindowChatSessions"), ("*.jsonl", "*.json")),
        ),
        variables=_APP,
        records_late=True,
    ),
    Agent("zed", "Zed", (StoreSpec("zed", roots.zed, database=True),), variables=_LOCAL_DATA),
    Agent(
        "omp",
        "Oh My Pi",
        (
            StoreSpec("pi", roots.oh_my_pi, ("*/**/*.jsonl",), resumable=True, grouped=True),
            StoreSpec("pi", roots.oh_my_pi_profiles, ("*/agent/sessions/**/*.jsonl",), resumable=True),
        ),
        variables=("XDG_DATA_HOME", "PI_CONFIG_DIR"),
        resume=("omp", "--resume", "{path}"),
    ),
    Agent(
        "specstory",
        "SpecStory",
        (StoreSpec("specstory.exports", patterns=("*.md",), in_project=".specstory/history", exports=True),),
    ),
    Agent(
        "aider",
        "Aider",
        (
            StoreSpec("aider", in_project=".aider.chat.history.md"),
            StoreSpec("aider", roots.aider_named_file),
        ),
        variables=("AIDER_CHAT_HISTORY_FILE",),
        recorded=True,
    ),
)

AGENTS: dict[str, Agent] = {agent.name: agent for agent in _ROWS}
