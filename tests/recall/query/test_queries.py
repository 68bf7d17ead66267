"""What a query finds, and in which order."""

import time
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mini_trellis.recall.query.dates import split_period
from tests.history import DAY, Chat, paths

HASH = "9f3a1c7e04b2d68bfcba9b2c4d69f3a1c7e04b2d"


@pytest.mark.parametrize("where", ["note", "history", "small overlay", "large overlay"])
@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("retries", "We retry once."),
        ("stopping dependencies", "It stopped on a dependency."),
        ("chose", "We choose later."),
        ("retry_limit", "Set retryLimit first."),
        ("retryLimit", "Set RETRY_LIMIT first."),
        ("retrylimit", "Set retry-limit first."),
        ("http server", "See HTTPServer."),
        ("roll back", "Plan the rollback."),
        ("subagents", "Ask a sub-agent."),
        ("sub-agent", "Ask a subagent."),
        ("GitHub", "on github"),
        ("github", "on GitHub"),
        ("--no-verify", "git commit --no-verify"),
        ("src/pay/retry.py", "in ./src/pay/retry.py:12"),
        ("v1.2.3", "Fixed in v1.2.3."),
        (HASH[:7], f"Commit {HASH}."),
        (HASH, f"Commit {HASH[:8]}."),
        ("回调重试", "支付回调失败后会重试三次"),
        ("锁", "这里会死锁"),
        ("锁", "先加锁再写"),
        ("hook注入", "通过hook来注入上下文"),
        ("为什么会超时？", "The timeout is short."),
        ("リトライ", "失敗したらリトライする"),
        ("재시도", "실패하면 재시도합니다"),
        ("cafe resume", "Un café et un résumé."),
        ("café", "A cafe\u0301."),
        ("ＡＰＩ", "the api"),
        ("api2", "使用ＡＰＩ２接口"),
        ("повтор", "Повтор запроса"),
        ("idempotnecy", "An idempotency key."),
        ("it", "So it is."),
    ],
)
def test_other_spellings_are_found(machine, find, query, text, where):
    in_history = where != "note"
    if "overlay" in where:
        chat = Chat(machine).user("hello")
        find("hello")
        chat.talk(*["filler"] * (120 if where == "large overlay" else 2))
    Chat(machine).user(text) if in_history else machine.write("docs/a.md", text)
    machine.write("docs/b.md", "Nothing related; a catalog. 其他内容")
    hits = find(query)
    assert paths(hits) == [Chat(machine).id if in_history else "docs/a.md"]
    assert hits[0]["strength"] == "strong"


def test_words_have_boundaries(machine, find):
    machine.write("docs/a.md", "The catalog and its login.")
    assert not find("log")


@settings(max_examples=120, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.sampled_from(["don't", "std::vector", '"', "--force", "😀", "回调", "May 32, 2026", "İ", "13月"])
        | st.text(),
        min_size=1,
    )
)
def test_no_query_is_a_syntax_error(machine, memory, words):
    if not (machine.project / "docs").exists():
        machine.write("docs/a.md", "Don't use std::vector with --force 😀 回调 İstanbul")
        Chat(machine).talk("don't?", "回调 --force")
    assert memory.recall(" ".join(words) + ".")["incomplete"] is False


def test_an_exact_identifier_or_a_quoted_phrase_comes_first(machine, find):
    machine.write(
        ".trellis/spec/a.md", "# Limit of a retry\n\nThe limit on a retry. Each retry has a limit. TASK-4420."
    )
    machine.write("docs/b.md", "Much else is said here. " * 40 + "The retry_limit is five, as of TASK-4419.")
    for query in ("retry_limit", "retryLimit", '"retry limit"', "TASK-4419"):
        assert paths(find(query))[0] == "docs/b.md"
    assert [hit["strength"] for hit in find('"retry limit"')] == ["strong", "weak"]
    assert [hit["strength"] for hit in find("TASK-4421")] == ["weak", "weak"]


def test_a_pasted_error_is_found_with_other_numbers_and_shows_what_was_done_next(machine, memory, find):
    chat = Chat(machine).user("run it")
    chat.shell("npm start", fails="Error: listen EADDRINUSE: address already in use :::3000\n at /srv/a/net.js:1740:16")
    chat.shell("pkill -f old-server").agent("An old server held the port.")
    (hit, *_) = find("Error: listen EADDRINUSE: address already in use :::8081 at /tmp/b/net.js:99:2")
    assert (hit["kind"], hit["strength"]) == ("error", "strong")
    text = memory.read(hit["ref"])["reads"][0]["text"]
    assert text.index("$ npm start") < text.index("EADDRINUSE") < text.index("$ pkill") < text.index("held the port")


def test_a_typo_is_corrected_and_said(machine, memory):
    machine.write("docs/a.md", "The callback is signed. See build2.")
    Chat(machine, cwd=machine.home / "other").user("calback")
    memory.index()
    assert memory.recall("calback")["corrected"] == {"calback": "callback"}
    assert "searched callback in place of calback" in machine.run("mem", "recall", "calback").stdout
    assert not memory.recall("build3")["hits"] + memory.recall("theo")["hits"]  # not `build2`, nor `the`


def test_a_partial_match_is_weak_and_the_output_says_what_was_searched(machine):
    machine.write("docs/a.md", "# Callbacks\n\nThe callback is signed.")
    result = machine.mem("recall", "kubernetes callback")
    assert [hit["strength"] for hit in result["hits"]] == ["weak"]
    assert result["searched"] == "kubernetes callback in 1 note and 0 sessions of this project"
    assert machine.run("mem", "recall", "kubernetes callback").stdout.startswith("(no strong match; searched kub")
    assert machine.run("mem", "recall", "kubernetes").stdout.startswith("(no matches; searched kubernetes in 1 note")


def test_given_equal_evidence_kinds_come_in_order(machine, find):
    order = [".trellis/spec/a.md", ".trellis/research/a.md", ".trellis/tasks/x/a.md", ".trellis/tasks/archive/x/a.md"]
    texts = [
        f"Walrus feeding {ending}."
        for ending in (
            "is at noon sharp",
            "takes two people",
            "needs more fish",
            "was moved away",
            "might be skipped",
            "should be fun",
        )
    ]
    for path, text in zip(order, texts, strict=False):
        machine.write(path, text)
    Chat(machine, "old", at=time.time() - 400 * DAY).talk("hi", texts[4])
    Chat(machine, "new", at=time.time() - DAY).talk("hi", texts[5])
    Chat(machine, "work").shell("walrus feeding")
    assert paths(find("walrus feeding", limit=9, max_chars=9000)) == [*order, "new", "old", "work"]


def test_a_note_that_says_it_once_beats_a_chat_that_repeats_it(machine, find):
    machine.write("docs/a.md", "# Payments\n\n" + "Other matters are covered. " * 40 + "Callback retries stop at five.")
    Chat(machine).talk(*[f"Callback retries, callback retries, callback retries {number}!" for number in range(30)])
    assert paths(find("callback retries"))[0] == "docs/a.md"


def test_a_chat_with_the_answer_beats_a_note_with_some_of_the_words(machine, find):
    machine.write(".trellis/spec/a.md", "# Callbacks\n\nEach callback is signed.")
    Chat(machine).talk("hi", "We decided that callback retries stop at five.")
    assert find("callback retries")[0]["kind"] == "dialogue"


def test_the_answer_takes_the_slot_of_the_question_that_asked_for_it(machine, find):
    Chat(machine).talk("How many callback retries do we allow?", "Five retries, then the dead-letter queue.")
    Chat(machine, "unanswered").user("what about callback retries?")
    first, second = find("callback retries")
    assert (first["turn"], first["strength"], second["sessionId"], second["strength"]) == (
        1,
        "strong",
        "unanswered",
        "weak",
    )


@pytest.mark.parametrize("asked", ["How often are callbacks retried?", "callback retry schedule"])
def test_a_note_that_answers_comes_before_an_earlier_asking(machine, find, asked):
    machine.write("docs/a.md", "# Delivery\n\nA failed callback is often retried: five times, on a fixed schedule.")
    Chat(machine).talk(asked, "Let me look into it.")
    assert paths(find(asked)) == ["docs/a.md", Chat(machine).id]


def test_near_duplicates_and_forks_copies_take_one_slot(machine, find):
    text = "The walrus is fed at noon by two keepers, who bring forty kilograms of clams and a bucket of ice"
    machine.write("docs/a.md", text)
    machine.write("docs/b.md", f"{text}, too.")
    chat = Chat(machine, "zzz").talk("hi", text)
    Chat(machine, "other").user("A long story that mentions a walrus only once, and goes on. " + "And on. " * 50)
    for number in range(70):
        Chat(machine, f"fork{number}").append(chat.path.read_bytes().replace(b'"sessionId"', b'"requestSessionId"'))
    assert paths(find("walrus")) == ["docs/a.md", "other"]
    assert paths(find("walrus", source="history")) == ["zzz", "other"]


def test_a_date_in_the_query_is_a_preference(machine, find):
    Chat(machine, "recent", at=time.time()).user("The deploy broke on a lock.")
    Chat(machine, "march").user("The deploy broke on a timeout, and that took us a while to see.")
    assert paths(find("deploy broke")) == ["recent", "march"]
    assert paths(find("deploy broke in March 2026")) == paths(find("2026年3月 deploy broke")) == ["march", "recent"]


@pytest.mark.parametrize(
    ("query", "first", "days"),
    [
        ("x last week", "2026-03-09", 7),
        ("上周x", "2026-03-09", 7),
        ("x yesterday", "2026-03-17", 1),
        ("x in December", "2025-12-01", 31),
        ("上个月x", "2026-02-01", 28),
        ("x 3rd Feb, 2025", "2025-02-03", 1),
        ("x 2025-02-03", "2025-02-03", 1),
        ("去年x", "2025-01-01", 365),
        ("x March 5", "2026-03-05", 1),
        ("Dec 20 x", "2025-12-20", 1),
        ("x on the 2nd of Feb", "2026-02-02", 1),
        ("12月20号x", "2025-12-20", 1),
        ("x last Wednesday", "2026-03-11", 1),
        ("上周三x", "2026-03-11", 1),
        ("x last night", "2026-03-17", 1),
        ("x昨晚", "2026-03-17", 1),
        ("the day before yesterday x", "2026-03-16", 1),
        ("上个月底x", "2026-02-01", 28),
    ],
)
def test_periods(query, first, days):
    rest, named = split_period(query, datetime(2026, 3, 18, 15).timestamp())
    start, end = named.period
    assert (rest.strip(), datetime.fromtimestamp(start).date().isoformat(), round((end - start) / DAY)) == (
        "x",
        first,
        days,
    )


@pytest.mark.parametrize("query", ["port 5 may fail", "deploy on Friday", "之前天天失败", "dec 1.5 release", "本周期"])
def test_lookalikes_name_no_period(query):
    assert split_period(query, time.time()) == (query, None)


def test_a_pasted_error_finds_its_own_words_in_their_order(machine, find):
    machine.write("docs/a.md", "# Spawn errors\n\nAn agent that is not found is an error. Check the agent, then spawn.")
    machine.write("docs/b.md", "# Release\n\nSince the move, `spawn --agent check` ends in `Agent 'check' not found`.")
    assert paths(find("spawn --agent check -> Error: Agent 'check' not found"))[0] == "docs/b.md"


def test_the_excerpt_is_the_part_that_answers(machine, find):
    rows = "".join(f"| service{number}      | {number} seconds, as agreed long ago |\n" for number in range(30))
    machine.write("docs/a.md", f"# Timeouts\n\n| Name | Value |\n|---|---|\n{rows}")
    (hit,) = find("service21 timeout")
    assert hit["line"] == 26 and len(hit["excerpt"]) <= 400
    assert "| service21 | 21 seconds, as agreed long ago |" in hit["excerpt"].replace("…", "").split("\n")


def test_filters_apply_before_the_limit(machine, find):
    for number in range(60):
        machine.write(f".trellis/spec/2026-02-01-{number}.md", f"walrus walrus {number}")
        Chat(machine, f"loud{number}", cwd=machine.home / "other").user(f"walrus walrus {number}")
    long = "One walrus among many other words. " + "More words. " * 60
    machine.write("pkg/api/docs/2026-01-05-a.md", long)
    Chat(machine, "quiet", cwd=machine.project / "pkg/api").user(f"Quietly. {'Other words. ' * 60} walrus")
    assert len(find("walrus", everywhere=True, source="history")) == 3
    assert paths(find("walrus", source="history")) == paths(find("walrus", since="2026-03-01")) == ["quiet"]
    assert (
        paths(find("walrus", kind=["docs"]))
        == paths(find("walrus", until="2026-01-05"))
        == ["pkg/api/docs/2026-01-05-a.md"]
    )
    assert len(find("walrus", under="pkg/api")) == 2
    assert len(find("walrus", under="pkg/api", platform="codex")) == 1
    assert not find("walrus", under="pkg/ap")


def test_a_file_gives_the_notes_that_name_it_and_the_talk_around_its_edits(machine):
    machine.write("docs/a.md", "`src/pay/retry.py` holds the backoff.")
    machine.write("docs/b.md", "`src/mail/retry.py` and `src/pay/retry.pyi` hold another backoff.")
    chat = Chat(machine).talk("Stop the thundering herd", "I will add jitter, because all clients come back at once.")
    chat.tool("Edit", file_path=str(machine.project / "src/pay/retry.py"))
    Chat(machine, "other").talk("jitter", "elsewhere").tool("Edit", file_path=str(machine.project / "retry.py"))
    hits = machine.hits("--file", "pay/retry.py", cwd=machine.write("src/pay/retry.py", "").parent.parent)
    assert [(hit["kind"], hit["strength"]) for hit in hits] == [
        ("docs", "strong"),
        ("dialogue", "strong"),
        ("command", "strong"),
    ]
    assert "add jitter" in hits[1]["excerpt"] and set(paths(hits)) == {"docs/a.md", chat.id}
    assert paths(machine.hits("--file", "src/pay/retry.py", "jitter"))[0] == chat.id


def test_explain_gives_the_signals_behind_a_score(machine, find):
    machine.write("docs/a.md", "# Callback retries\n\nCallback retries stop at five.")
    signals = find("callback retries", explain=True)[0]["explain"]
    score, standing = signals.pop("score"), signals.pop("standing")
    assert score == pytest.approx(sum(signals.values()) * standing, abs=0.01)


@pytest.mark.parametrize(
    ("query", "asked"),
    [
        ("which queue for emails", "Which queue should we use for emails?"),
        ("邮件队列", "邮件用哪个队列？\n" + "日志 " * 200),
        ("emails", "Tell me, which of the many queues that we have looked at should we use for emails?"),
    ],
)
def test_a_matching_question_shows_its_reply(machine, find, query, asked):
    Chat(machine).talk(asked, "SQS, because it is managed.")
    (hit,) = find(query)
    assert hit["strength"] == "strong" and hit["excerpt"].endswith("assistant: SQS, because it is managed.")


def test_a_title_does_not_make_every_section_a_hit(machine, find):
    machine.write(
        "docs/a.md", "# Callback retries\n\n## Limits\n\nFive.\n\n## Storage\n\nA table.\n\n## Owners\n\nOps.\n"
    )
    Chat(machine).talk("hi", "We changed callback retries from 5 to 8.")
    assert {hit["section"] for hit in find("callback retries")} == {"Limits", "assistant"}


@pytest.mark.parametrize(
    ("query", "strength"),
    [
        *((query, "weak") for query in ("admin port 9090", "v1.2.9", "3.2.1", "stale cache")),
        *((query, "strong") for query in ("admin port 8080", "1.2.3", "v1.2.3", "python 3.11", "staet cache")),
    ],
)
def test_another_number_or_word_is_not_to_be_relied_on(machine, find, query, strength):
    machine.write("docs/a.md", "The admin port is 8080 since v1.2.3. The state cache needs Python (python3.11).")
    assert find(query)[0]["strength"] == strength


def test_the_quotes_in_a_traceback_are_not_a_phrase(machine, find):
    trace = 'Traceback:\n  File "{}/pay.py", line {}, in charge\nKeyError: currency'
    Chat(machine).user("run").shell("make", fails=trace.format("/home/dev/shop", 12))
    assert [(hit["kind"], hit["strength"]) for hit in find(trace.format("/srv/app", 45))] == [("error", "strong")]


def test_a_contradiction_is_not_a_duplicate(machine, find):
    text = (
        "When the gateway answers with a conflict, the worker that sent the request must {}retry it, "
        + "and so on " * 9
    )
    machine.write("docs/a.md", text.format("") + "until the end of the day, whatever the merchant's settings say.")
    machine.write("docs/b.md", text.format("not ") + "until the end of the day, whatever the merchant's settings say.")
    assert len(find("gateway conflict")) == 2


@pytest.mark.parametrize(("lead", "item"), [("| Name | Seconds |", "| {} | 30 |"), ("Never restart these:", "- {}")])
def test_a_row_or_item_comes_with_its_lead_in(machine, find, lead, item):
    machine.write("docs/a.md", "\n".join([lead, *(item.format(f"service{number}") for number in range(60))]))
    assert find("service50")[0]["excerpt"].startswith(lead)


def test_one_rare_word_of_two_is_not_strong(machine, find):
    for number in range(150):
        machine.write(f"docs/{number}.md", f"Journal {number}.")
    machine.write("docs/keys.md", "Keys are rotated.")
    assert [(hit["path"], hit["strength"]) for hit in find("journal rotation", limit=1)] == [("docs/keys.md", "weak")]


@pytest.mark.parametrize(
    ("query", "meant", "other"),
    [
        ("--force", "Never pass --force on a weekday.", "Force a reload; force is needed."),
        ("reload --force", "Never pass --force to a weekday reload.", "Force a reload; force is needed."),
        ("deploy --all", "Run deploy with `--all` on release days.", "Deploy them all, then deploy."),
        (".env", "Secrets go in `.env`, which is ignored.", "Each env has an env name."),
        ("__init__", "Keep `__init__` free of disk access.", "Run init, then init again."),
        ("C++ parser", "The parser is written in C++ for speed.", "The old C parser is plain C."),
        ("c#", "The editor is written in C#.", "The parser is C++, or C."),
        ("默认值用??还是||", "Use `??` for a default, not `||`.", "默认值是空。"),
        ("flaky upload??", "A flaky upload is retried.", "Use `??` for an upload."),
    ],
)
@pytest.mark.parametrize("in_notes", [True, False])
def test_a_sign_is_part_of_its_word(machine, find, query, meant, other, in_notes):
    # More lookalikes than there are candidates, so the index itself must know the sign.
    for number, text in enumerate([meant, *(f"{other} {number}" for number in range(40))]):
        if in_notes:
            machine.write(f"docs/{number}.md", text)
        else:
            Chat(machine, f"s{number}").agent(text)
    assert (find(query)[0]["excerpt"], find(query)[0]["strength"]) == (meant, "strong")


def test_a_logs_timestamp_is_not_searched_for(machine, find):
    machine.write("docs/db.md", '# Staging\n\nThe health check causes FATAL: database "shop" does not exist.\n')
    machine.write("docs/cron.md", "# Jobs\n\nThe export starts at 10:11:52 UTC.\n")
    assert paths(find('2026-03-04 10:11:52 UTC FATAL: database "shop" does not exist')) == ["docs/db.md"]


def test_a_report_of_an_error_need_not_quote_its_stack_frames(machine, find):
    machine.write("docs/spawn.md", "# Windows\n\nStarting it gives the error spawn ENOENT, because of the shim.\n")
    frames = "at ChildProcess._handle.onexit (node:internal/child_process:285:19)"
    assert find(f"Error: spawn ENOENT {frames}")[0]["strength"] == "strong"


def test_an_everyday_word_does_not_outweigh_the_topic(machine, find):
    for number in range(6):
        machine.write(f"docs/logs-{number}.md", f"# Part {number}\n\nStaging logs of service {number} expire.\n")
    machine.write("docs/other.md", "# Other\n\nThe old banner is kept, however long it is.\n")
    assert "docs/other.md" not in paths(find("how long are the staging logs kept"))


def test_many_poor_matches_do_not_shorten_a_long_list(machine, find):
    machine.write("docs/best.md", "# Walrus feeder belt\n\nThe walrus feeder belt slipped.\n")
    for number in range(30):
        machine.write(f"docs/{number}.md", f"# Part {number}\n\nA belt of {number} links drives machine {number}.\n")
    hits = find("walrus feeder belt conveyor pulley bearing gearbox sprocket", limit=20, max_chars=10**6)
    assert (len(hits), hits[0]["path"]) == (20, "docs/best.md")


def test_better_matches_of_another_kind_do_not_hide_the_one_that_a_filter_allows(machine, memory, find):
    for number in range(10):
        Chat(machine, f"talk{number}").user(f"The walrus feeder belt {number}.").shell(f"make {number}")
    Chat(machine, "work").user("Go on.").shell("tighten --belt")
    memory.index()
    assert paths(find("walrus feeder belt", kind=["command"])) == ["work"]


def test_chinese_grammar_does_not_outweigh_the_topic(machine, find):
    machine.write("docs/topic.md", "缓存存放于本地磁盘。")
    machine.write("docs/grammar.md", "当时是用别的办法，不行的话再说。")
    for number in range(8):
        machine.write(f"docs/{number}.md", f"缓存条目 {number}。" if number % 2 else f"磁盘容量 {number}。")
    first = find("当时是用磁盘缓存的话")[0]
    assert (first["path"], first["matchedTerms"]) == ("docs/topic.md", ["磁盘", "缓存"])


def test_a_chinese_question_needs_no_question_mark(machine, find):
    Chat(machine).user("那个夜间导出任务为什么总在凌晨卡住")
    assert find("夜间导出")[0]["strength"] == "weak"
