"""What every reader yields. Plain classes, because importing `dataclasses` costs more than a search."""

from __future__ import annotations

USER, ASSISTANT = "user", "assistant"

DIALOGUE = "dialogue"  # what a person typed or the agent wrote to them
MARKER = "marker"  # a compaction boundary; the text is the host's summary, if any
COMMAND = "command"  # a shell command
ERROR = "error"  # the first and last lines of a failed command's output
EDIT = "edit"  # the path of an edited file
OWN_CALL = "own-call"  # a call to mini-trellis itself: never indexed, it tells us who is asking

NUMBERED = (DIALOGUE, MARKER)


class Session:
    """Names the session that the following turns belong to. Yielded again, it updates the fields that it sets.

    `parent_id` is for sub-agents and `forked_from` for forks. A store that records no folder gives `place`, the
    name that `Store.encode` makes of the project's path. Times are seconds since the epoch; they default to those
    of the first and last turn.
    """

    __slots__ = ("id", "cwd", "place", "title", "created", "updated", "parent_id", "forked_from")

    def __init__(
        self,
        id: str,
        *,
        cwd: str | None = None,
        place: str | None = None,
        title: str | None = None,
        created: float | None = None,
        updated: float | None = None,
        parent_id: str | None = None,
        forked_from: str | None = None,
    ) -> None:
        self.id = id
        self.cwd = cwd
        self.place = place
        self.title = title
        self.created = created
        self.updated = updated
        self.parent_id = parent_id
        self.forked_from = forked_from


class Turn:
    """One thing said or done, free of injected text but not yet redacted. `inherited` marks a fork's copy."""

    __slots__ = ("role", "text", "time", "kind", "inherited")

    def __init__(
        self, role: str, text: str, time: float | None = None, kind: str = DIALOGUE, inherited: bool = False
    ) -> None:
        self.role = role
        self.text = text
        self.time = time
        self.kind = kind
        self.inherited = inherited
