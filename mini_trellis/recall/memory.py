"""The public API. The command line, the hook, the MCP server and the browser are thin callers of it.

Each method imports its own code, so that a command loads only what it runs.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from mini_trellis.base.environment import Environment
from mini_trellis.base.errors import UsageError
from mini_trellis.indexers.history.plan import Progress
from mini_trellis.indexers.store.plan import ON_DEMAND, WritePolicy
from mini_trellis.recall import results
from mini_trellis.recall.core import arguments
from mini_trellis.recall.core.corpus import Corpus
from mini_trellis.recall.core.filters import Filters

if TYPE_CHECKING:
    from mini_trellis.recall.recap.results import Recap
    from mini_trellis.recall.sessions.listing import Conversations


class Memory:
    """The memory of the project around `cwd`. Every call reflects the files as they are at that moment.

    Keep one for many calls: it holds the indexes open. Use it from one thread at a time. `variables` stands in for
    the process's environment. `on_warning` receives the warnings of results that have no `warnings` key, and
    `on_progress` the bytes read and the bytes in all while history is indexed. `policy` is for the watcher: it
    says when changes are committed.
    """

    def __init__(
        self,
        cwd: str | os.PathLike[str] = ".",
        variables: Mapping[str, str] | None = None,
        *,
        on_warning: Callable[[results.Notice], object] | None = None,
        on_progress: Progress | None = None,
        policy: WritePolicy = ON_DEMAND,
    ) -> None:
        environment = Environment(dict(os.environ if variables is None else variables))
        self._corpus = Corpus(os.fspath(cwd), environment, policy, on_warning, on_progress)

    @property
    def root(self) -> str:
        return self._corpus.root

    def recall(
        self,
        query: str = "",
        *,
        also: Sequence[str] = (),
        limit: int = 3,
        max_chars: int = 3000,
        source: str = "all",
        platform: str = "all",
        kind: Sequence[str] = (),
        since: str | None = None,
        until: str | None = None,
        under: str | None = None,
        file: str | None = None,
        everywhere: bool = False,
        explain: bool = False,
        auto: bool = False,
        failure: bool = False,
        session_id: str | None = None,
        shown: Sequence[str] = (),
    ) -> results.RecallResult:
        """Returns the best excerpts from notes and history.

        `also` holds other phrasings of the query. `max_chars` bounds the result as compact JSON. A query that is
        only a time, such as "what did we do yesterday", gets a `recap` in place of hits.

        With `auto`, the query is a prompt or, with `failure`, a failed command's output. The result has one hit if it
        is sure and none otherwise, and `context` is what a hook adds. The hit is never from the session `session_id`,
        nor one of the refs in `shown`.
        """
        from mini_trellis.recall.answer.pipeline import Output, recall
        from mini_trellis.recall.query.recap_request import recap_request

        corpus, kinds, span = self._corpus, arguments.kinds(source, kind), arguments.time_range(since, until)
        platform, phrasings = arguments.platform_name(platform), arguments.phrasings(also)
        output = Output(source.lower(), arguments.hit_limit(limit), max_chars, explain)

        if auto and (everywhere or phrasings or file):
            raise UsageError("--auto cannot be combined with --global, --also or --file")

        def answer() -> results.RecallResult:
            folder = corpus.relative(under, "--under") if under else ""
            path = corpus.relative(file, "--file") if file else ""
            filters = Filters(kinds, platform, span, folder, path, everywhere)
            if auto:
                from mini_trellis.recall.answer.auto.pipeline import Trigger, auto_recall

                return auto_recall(corpus, Trigger(query, failure, session_id, shown), filters, output.source)
            if not path and not kind and filters.includes_history and (asked := recap_request(query, time.time())):
                from mini_trellis.recall.recap.latest import recap_for_recall

                return recap_for_recall(corpus, filters, asked.period, max_chars, query)
            return recall(corpus, query, filters, output, typed=query or file or "", also=phrasings)

        return corpus.run(answer)

    def read(self, refs: str | Sequence[str], *, max_chars: int = 4000) -> results.ReadResult:
        """Expand refs, notes' paths, `path:line`, commits' hashes or session ids."""
        from mini_trellis.recall.read.dispatch import read_refs

        return self._corpus.run(lambda: read_refs(self._corpus, [refs] if isinstance(refs, str) else refs, max_chars))

    def recap(
        self,
        session: str | None = None,
        *,
        limit: int | None = None,
        max_chars: int = 4000,
        platform: str = "all",
        since: str | None = None,
        until: str | None = None,
        under: str | None = None,
        everywhere: bool = False,
    ) -> Recap:
        """Says where the work stopped: the latest sessions, commits and next steps, or the handover of one session.

        `max_chars` bounds the result as compact JSON. A session is found in any project, so the filters do not apply.
        """
        corpus, span, platform = self._corpus, arguments.time_range(since, until), arguments.platform_name(platform)

        def answer() -> Recap:
            if session is not None:
                from mini_trellis.recall.recap.handover import hand_over

                return hand_over(corpus, session, max_chars)
            from mini_trellis.recall.recap.latest import recap_latest

            folder = corpus.relative(under, "--under") if under else ""
            return recap_latest(corpus, Filters([], platform, span, folder, "", everywhere), limit, max_chars)

        return corpus.run(answer)

    def sessions(
        self,
        *,
        limit: int = 50,
        platform: str = "all",
        since: str | None = None,
        until: str | None = None,
        under: str | None = None,
        everywhere: bool = False,
    ) -> list[results.SessionInfo]:
        """Most recently updated first."""
        return self._corpus.run(lambda: self._conversations(platform, since, until, under, everywhere).listing(limit))

    def search(
        self,
        query: str,
        *,
        limit: int = 50,
        include_children: bool = False,
        platform: str = "all",
        since: str | None = None,
        until: str | None = None,
        under: str | None = None,
        everywhere: bool = False,
    ) -> list[results.SessionMatch]:
        """The sessions with a turn that has every word, best first."""
        from mini_trellis.recall.sessions.search import search_sessions

        scope = (platform, since, until, under, everywhere)
        return self._corpus.run(lambda: search_sessions(self._conversations(*scope), query, limit, include_children))

    def context(
        self,
        session: str,
        *,
        grep: str | None = None,
        end: bool = False,
        turns: int = 3,
        around: int = 1,
        max_chars: int = 6000,
        include_children: bool = False,
        platform: str = "all",
        since: str | None = None,
        until: str | None = None,
        under: str | None = None,
        everywhere: bool = False,
    ) -> results.Context:
        """A few turns of a session: those that match `grep`, else those before its last compaction, else its first."""
        from mini_trellis.recall.sessions.context import session_context

        scope, window = (platform, since, until, under, everywhere), (turns, around, max_chars, include_children, end)
        return self._corpus.run(lambda: session_context(self._conversations(*scope), session, grep, *window))

    def extract(
        self,
        session: str,
        *,
        grep: str | None = None,
        phase: str = "all",
        platform: str = "all",
        since: str | None = None,
        until: str | None = None,
        under: str | None = None,
        everywhere: bool = False,
    ) -> results.Extract:
        """A session's whole dialogue."""
        from mini_trellis.recall.sessions.extract import extract_session

        scope = (platform, since, until, under, everywhere)
        return self._corpus.run(lambda: extract_session(self._conversations(*scope), session, grep, phase))

    def projects(
        self, *, limit: int = 30, platform: str = "all", since: str | None = None, until: str | None = None
    ) -> list[results.ProjectInfo]:
        """Every folder that has sessions, most recently active first."""
        return self._corpus.run(lambda: self._conversations(platform, since, until, None, True).projects(limit))

    def resume_command(self, ref: str, *, agent: str | None = None) -> results.Resume:
        """Returns the command that reopens a session, or that starts `agent` with its handover, and its folder."""
        if agent is not None:
            from mini_trellis.recall.recap.continuation import continue_in

            return self._corpus.run(lambda: continue_in(self._corpus, ref, agent))
        from mini_trellis.recall.sessions.resume import resume_command

        return self._corpus.run(lambda: resume_command(self._corpus, ref))

    def notes(self) -> list[results.NoteInfo]:
        """Every note that is searched, with its lineage."""
        from mini_trellis.recall.status import list_notes

        return self._corpus.run(lambda: list_notes(self._corpus))

    def status(self) -> results.Status:
        """Each source with what was read and skipped, and what we store."""
        from mini_trellis.recall.status import report_status

        return self._corpus.run(lambda: report_status(self._corpus, everywhere=False))

    def index(self, *, rebuild: bool = False) -> results.Status:
        """Index this project's notes and all projects' history now. No other call needs this."""
        from mini_trellis.recall.status import index_everything

        return self._corpus.run(lambda: index_everything(self._corpus, rebuild))

    def catch_up(self, *, history: bool = True) -> dict[str, bool]:
        """Reconcile the notes and all history. Gives the folders to watch, each with whether to watch below it."""
        corpus = self._corpus

        def reconcile() -> dict[str, bool]:
            folders = corpus.notes_index.folders_to_watch(corpus.notes().view)
            if corpus.commits().view:
                folders = folders | corpus.commit_index.folders_to_watch()
            return folders | (corpus.history(everywhere=True).folders_to_watch() if history else {})

        return corpus.run(reconcile)

    def forget(
        self,
        session: str | None = None,
        *,
        project: str | None = None,
        undo: bool = False,
        confirm: Callable[[results.Forgetting], bool] | None = None,
    ) -> results.Forgetting | None:
        """Erase a session, or a project's sessions, from all our files and keep it out. None if `confirm` declines."""
        from mini_trellis.recall.forget import forget

        return self._corpus.run(lambda: forget(self._corpus, session, project, undo, confirm))

    def adopt(self, folder: str, *, undo: bool = False) -> results.Adoption:
        """Makes the history of another folder, such as an earlier name of this one, part of this project."""
        from mini_trellis.recall.adopt import adopt

        return self._corpus.run(lambda: adopt(self._corpus, folder, undo))

    def _conversations(
        self, platform: str, since: str | None, until: str | None, under: str | None, everywhere: bool
    ) -> Conversations:
        from mini_trellis.recall.sessions.listing import Conversations

        folder = self._corpus.relative(under, "--under") if under else ""
        span = arguments.time_range(since, until)
        return Conversations(
            self._corpus, self._corpus.history(everywhere, arguments.platform_name(platform), folder), span
        )
