"""The registry's rows beyond the seven core agents. Imported on each call, so it imports no reader."""

from __future__ import annotations

from mini_trellis.transcripts import more_roots as roots
from mini_trellis.transcripts.agent import Agent, Store
from mini_trellis.transcripts.places import md5, short_sha256, slug

_APP = ("XDG_CONFIG_HOME", "APPDATA")
_LOCAL_DATA = ("XDG_DATA_HOME", "LOCALAPPDATA")
_TASKS = ("*/api_conversation_history.json",)
_SUBAGENTS = "*/*/subagents/agent-*.jsonl"

MORE_AGENTS = (
    Agent(
        "cursor",
        "Cursor",
        Store("cursor_editor", roots.cursor_database, database=True, encode=slug),
        Store("cursor_chats", roots.cursor_chats, ("*/*/store.db", "*/store.db"), grouped=True, encode=md5),
        Store(
            "cursor_transcripts",
            roots.below("CURSOR_DATA_DIR", ".cursor", "projects"),
            ("*/agent-transcripts/**/*.jsonl", "*/agent-transcripts/**/*.txt"),
            grouped=True,
            encode=slug,
        ),
        variables=(*_APP, "CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR"),
        resume=("cursor-agent", "--resume", "{id}"),
    ),
    Agent(
        "dsh",
        "DeepSeek Harness",
        Store(
            "dsh",
            roots.below("DSH_HOME", ".dsh", "sessions"),
            ("*/*/session*.jsonl.zstd", "*/*/session*.jsonl"),
            resumable=True,
            grouped=True,
        ),
        variables=("DSH_HOME",),
        recorded=True,
        session_var="DSH_SESSION_ID",
    ),
    Agent(
        "droid",
        "Droid",
        Store("droid", roots.droid, ("*/*.jsonl", "*.jsonl"), grouped=True),
        variables=("FACTORY_HOME_OVERRIDE",),
        resume=("droid", "--resume", "{id}"),
        recorded=True,
    ),
    Agent(
        "antigravity",
        "Antigravity",
        Store(
            "antigravity",
            roots.antigravity("brain"),
            ("*/.system_generated/logs/transcript.jsonl", "*/.system_generated/logs/transcript_full.jsonl"),
            resumable=True,
            grouped=True,
        ),
        Store("antigravity_steps", roots.antigravity("conversations"), ("*.db", "*.pb")),
        variables=("ANTIGRAVITY_APP_DATA_DIR",),
        resume=("agy", "--conversation", "{id}"),
    ),
    Agent(
        "kiro",
        "Kiro",
        Store(
            "kiro", roots.below("KIRO_HOME", ".kiro", "sessions"), ("cli/*.jsonl", "*/*/messages.jsonl"), grouped=True
        ),
        Store("kiro_database", roots.kiro_database, database=True),
        Store(
            "kiro_editor",
            roots.kiro_editor,
            ("workspace-sessions/*/*.json", "*/*.chat"),
            grouped=True,
            encode=short_sha256,
        ),
        variables=(*_APP, *_LOCAL_DATA, "KIRO_HOME"),
        resume=("kiro-cli", "chat", "--resume-id", "{id}"),
    ),
    Agent(
        "kilo",
        "Kilo",
        Store("opencode", roots.kilo_home, ("kilo*.db", "opencode*.db"), database=True),
        Store("opencode", roots.kilo_named_database, database=True),
        Store("opencode_files", roots.kilo_files, ("session/*/*.json",)),
        Store("cline_tasks", roots.extension_tasks("kilocode.kilo-code"), _TASKS),
        variables=(*_APP, "XDG_DATA_HOME", "KILO_DB"),
        resume=("kilo", "-s", "{id}"),
        recorded=True,
    ),
    Agent(
        "qoder",
        "Qoder",
        Store(
            "claude",
            roots.qoder,
            ("*.jsonl", "*/*.jsonl", "*/transcript/*.jsonl", _SUBAGENTS),
            resumable=True,
            grouped=True,
        ),
        variables=(*_APP, "QODER_CONFIG_DIR", "QODER_CLI_HOME"),
        resume=("qodercli", "--resume", "{id}"),
    ),
    Agent(
        "codebuddy",
        "CodeBuddy",
        Store("codebuddy", roots.codebuddy, ("*/*.jsonl", _SUBAGENTS), resumable=True, grouped=True),
        Store(
            "codebuddy_editor",
            roots.codebuddy_editor,
            tuple("*/" * depth + "history/*/*/index.json" for depth in range(4)),
            encode=md5,
        ),
        variables=(*_LOCAL_DATA, "CODEBUDDY_CONFIG_DIR"),
        resume=("codebuddy", "-c", "-r", "{id}"),
    ),
    Agent(
        "iflow",
        "iFlow CLI",
        Store("iflow", lambda environment: [environment.at_home(".iflow", "projects")], ("*/*.jsonl",), grouped=True),
        resume=("iflow", "--resume", "{id}"),
    ),
    Agent(
        "zcode",
        "ZCode",
        Store("opencode", lambda environment: [environment.at_home(".zcode", "cli", "db", "db.sqlite")], database=True),
    ),
    Agent(
        "grok",
        "Grok Build",
        Store(
            "grok",
            roots.below("GROK_HOME", ".grok", "sessions"),
            ("*/*/updates.jsonl", "*/*/chat_history.jsonl"),
            grouped=True,
            encode=str,
        ),
        variables=("GROK_HOME",),
        resume=("grok", "--resume", "{id}"),
    ),
    Agent(
        "devin",
        "Devin CLI",
        Store("devin", roots.devin, database=True),
        variables=("XDG_DATA_HOME", "APPDATA", "DEVIN_DB_PATH"),
        resume=("devin", "--resume", "{id}"),
    ),
    Agent(
        "cline",
        "Cline",
        Store("cline_sessions", roots.cline_sessions, ("*/*.messages.json",)),
        Store("cline_tasks", roots.cline_tasks, _TASKS),
        variables=(*_APP, "CLINE_SESSION_DATA_DIR", "CLINE_DATA_DIR", "CLINE_DIR"),
        resume=("cline", "--id", "{id}"),
        recorded=True,
    ),
    Agent(
        "roo",
        "Roo Code",
        Store("cline_tasks", roots.extension_tasks("rooveterinaryinc.roo-cline"), _TASKS),
        variables=_APP,
    ),
    Agent(
        "kimi",
        "Kimi Code",
        Store(
            "kimi", roots.below("KIMI_CODE_HOME", ".kimi-code", "sessions"), ("*/*/agents/*/wire.jsonl",), grouped=True
        ),
        Store(
            "kimi_cli",
            roots.below("KIMI_SHARE_DIR", ".kimi", "sessions"),
            ("*/*/wire.jsonl",),
            grouped=True,
            encode=md5,
        ),
        variables=("KIMI_CODE_HOME", "KIMI_SHARE_DIR"),
        resume=("kimi", "--session", "{id}"),
        recorded=True,
    ),
    Agent(
        "goose",
        "Goose",
        Store("goose", roots.goose, ("sessions.db",), database=True),
        Store("goose_files", roots.goose, ("*.jsonl",)),
        variables=("XDG_DATA_HOME", "APPDATA", "GOOSE_PATH_ROOT"),
        resume=("goose", "session", "--resume", "--session-id", "{id}"),
    ),
    Agent(
        "aider",
        "Aider",
        Store("aider", in_project=".aider.chat.history.md"),
        Store("aider", roots.aider_named_file),
        variables=("AIDER_CHAT_HISTORY_FILE",),
        recorded=True,
    ),
)
