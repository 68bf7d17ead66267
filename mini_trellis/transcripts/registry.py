"""Every agent whose history we read. This file is imported on each call, so it imports no reader."""

from __future__ import annotations

from mini_trellis.transcripts.agent import Agent

AGENTS: dict[str, Agent] = {}
