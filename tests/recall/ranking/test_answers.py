"""Showing the answer and not the question, and the current before the stale."""

import random

import pytest

from tests.history import DAY, MARCH_1, Chat, excerpts, paths

ENGLISH = ("Why does the nightly export hang?", "I'll look at the export first.", "VACUUM FULL held the table.")
CHINESE = ("夜间导出为什么卡住？", "我先看一下夜间导出。", "VACUUM FULL 锁住了表。")


@pytest.mark.parametrize(("query", "said"), [("nightly export hang", ENGLISH), ("夜间导出卡住", CHINESE)])
def test_a_request_shows_its_conclusion_and_narration_takes_no_slot(machine, find, query, said):
    request, remark, conclusion = said
    chat = Chat(machine).user(request)
    for number in range(12):
        chat.agent(remark).shell(f"make {number}")
    chat.agent(conclusion).talk("Rename the page.", "Renamed.")
    assert [(hit["excerpt"], hit["strength"]) for hit in find(query)] == [
        (f"user: {request}\nassistant: {conclusion}", "strong")
    ]


def test_narration_that_alone_has_the_words_leads_to_the_conclusion(machine, find):
    Chat(machine).talk("Fix it.", "Let me check the walrus feeder.").agent("Its belt had slipped.")
    assert excerpts(find("walrus feeder")) == "Its belt had slipped."


def test_a_command_is_not_strong_for_the_words_of_its_request(machine, find):
    Chat(machine).user("Why does the nightly export hang?").shell("shop export --dry-run").agent("A lock.")
    assert [hit["kind"] for hit in find("nightly export hang") if hit["strength"] == "strong"] == ["dialogue"]


def test_an_error_shows_what_fixed_it(machine, find):
    chat = Chat(machine).user("Ship it.").shell("make", fails="LockTimeout: gave up on relation 16402")
    chat.agent("Let me look.").agent("The cause is a stuck VACUUM.").shell("make").agent("Shipped.")
    assert find("LockTimeout: gave up on relation 7")[0]["excerpt"].endswith("assistant: The cause is a stuck VACUUM.")


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("cache ttl", ("What is the cache TTL?", "The cache TTL is 60 s.", "No, look again.", "The TTL is 300 s.")),
        ("cache ttl", ("hi", "The cache TTL is 60 s.", "Next.", "Done.", "Go on.", "Correction: cache TTL is 300 s.")),
        ("缓存时间", ("缓存时间是多少？", "缓存时间是 60 秒。", "不对，再查一下。", "抱歉，缓存是 300 秒。")),
    ],
)
def test_a_later_correction_beats_what_it_overturned(machine, find, query, said):
    Chat(machine).talk(*said)
    first = find(query)[0]
    assert "300" in first["excerpt"] and first["strength"] == "strong"


def test_a_correction_of_something_else_overturns_nothing(machine, find):
    Chat(machine).talk("hi", "The cache TTL is 60 s.", "Next.", "Done.", "No, the cache folder.", "You're right.")
    assert "60 s" in find("cache ttl")[0]["excerpt"]


@pytest.mark.parametrize(
    ("query", "rule"),
    [("does the user prefer squashed commits", "Never squash commits."), ("提交有什么约定", "以后提交不要压缩。")],
)
def test_a_stated_rule_is_found_from_other_words_for_it(machine, find, query, rule):
    Chat(machine, "rule").talk(rule, "OK.")
    Chat(machine, "work").talk("Go.", "Squashed commits for the user table. 提交已压缩。")
    assert paths(find(query))[0] == "rule"


@pytest.mark.parametrize(
    ("query", "old", "new"),
    [
        (
            "upload limit",
            "The upload limit is 10 MB.",
            "As of today, and for all plans, the upload limit is 50 MB.",
        ),
        ("job queue", "The job queue is Redis.", "After the outage of last week we switched the job queue to SQS."),
        ("sessions cached", "Sessions are cached in Memcached.", "Since May, sessions are cached in Redis."),
        ("上传上限", "上传上限是 10 MB。", "经过上周和运维的讨论，上传上限改为 50 MB。"),
    ],
)
def test_of_two_that_disagree_the_newer_leads(machine, find, query, old, new):
    Chat(machine, "old").talk("hi", old).talk("Sure?", f"{old} Yes.")
    Chat(machine, "new", at=MARCH_1 + 9 * DAY).talk("hi", new)
    assert paths(find(query))[:2] == ["new", "old"]


def test_an_archived_plan_leaves_a_slot_to_the_spec(machine, find):
    machine.write(".trellis/spec/a.md", "# Positions\n\nPositions are read from the Borrow API.\n")
    sections = [f"## Part {number}\n\nRead positions with the lend SDK, not the API.\n" for number in range(5)]
    machine.write(".trellis/tasks/archive/x/prd.md", "\n".join(["# Lend SDK\n", *sections]))
    assert ".trellis/spec/a.md" in paths(find("read positions lend sdk api"))


def test_one_note_does_not_fill_every_slot_while_another_answers(machine, find):
    machine.write("docs/a.md", "".join(f"## Step {n}\n\nThe walrus diet has {n} clams.\n\n" for n in range(5)))
    machine.write("docs/b.md", "The walrus diet is set by the vet.")
    assert paths(find("walrus diet")) == ["docs/a.md", "docs/a.md", "docs/b.md"]


def test_words_in_unrelated_sentences_are_not_strong(machine, find):
    machine.write("docs/a.md", "Each service has a target. The old file is retired. Wait for the window to close.")
    assert find("service window retired")[0]["strength"] == "weak"
    assert find("service target")[0]["strength"] == "strong"


@pytest.mark.parametrize("frame", ["```yaml\n{}```\n", "---\n{}---\n", "{}"])
def test_code_and_yaml_are_one_unbroken_stretch_with_their_indentation(machine, find, frame):
    filler = "".join(f"  key{number}: value\n" for number in range(40))
    body = f"staging:\n  replicas: 1\n{filler}production:\n  debug: false\n"
    machine.write("docs/a.md", frame.format(body))
    assert find("replicas production")[0]["excerpt"].strip("…") in body


def test_a_small_limit_shows_the_start_of_a_larger_ones_hits(machine, find):
    chance, words = random.Random(1), "walrus turtle clam feed tank noon vet ice".split()
    for number in range(60):
        machine.write(f"docs/{number}.md", " ".join(chance.choices(words, k=9)))
        Chat(machine, f"s{number}").talk(*(" ".join(chance.choices(words, k=6)) for _ in range(4)))
    for _ in range(15):
        query = " ".join(chance.sample(words, 3))
        six = [hit["ref"] for hit in find(query, limit=6, max_chars=20_000)]
        assert [hit["ref"] for hit in find(query)] == six[:3]


def test_a_question_asked_again_word_for_word_beats_scraps_of_its_words(machine, find):
    question = "why does the export window stay at thirty seconds"
    Chat(machine).talk(question, "Because the vendor bills for each poll.")
    chance, words = random.Random(1), "export window stays thirty seconds poll worker queue limit why change".split()
    for number in range(200):
        Chat(machine, f"s{number}").agent(" ".join(chance.sample(words, 4)) + f" item {number}")
    assert "vendor" in find(question)[0]["excerpt"]


def test_weak_hits_leave_a_slot_to_a_strong_one(machine, find):
    for number, place in enumerate(["north", "south", "east", "west"]):
        scattered = f"Walrus pens lie {place}. Walrus calves nap. Feeder parts rust. Feeder oil {number} is low."
        machine.write(f".trellis/spec/{place}.md", f"{scattered} Belt stock is gone. Belt orders wait.")
    Chat(machine).talk("Status?", f"{'All is calm here. ' * 12}The walrus feeder belt slipped.")
    hits = find("walrus feeder belt", limit=6, explain=True, max_chars=9000)
    assert [hit["strength"] for hit in hits] == ["weak", "weak", "strong", "weak", "weak"]
    assert hits[2]["explain"]["score"] < hits[4]["explain"]["score"]


def test_a_stated_rule_is_not_cut_to_make_room_for_the_reply(machine, find):
    rule = f"Always run the walrus checks {'with care and ' * 18}on your own machine, never in CI."
    Chat(machine).talk(rule, "Understood, and the checks pass. " * 12)
    assert find("what is the rule for walrus checks")[0]["excerpt"] == rule


def test_characters_of_other_chinese_words_make_no_hit_strong(machine, find):
    Chat(machine).talk("整理一下。", "订单导出已完成，支持交付和回滚，还调整了签名与检验，超过上限时会重新尝试。")
    assert [hit["strength"] for hit in find("订单导出支付回调验签超时重试")] == ["weak"]


def test_a_word_of_the_request_is_matched_though_the_answer_has_only_half_of_it(machine, find):
    Chat(machine).talk("导出为什么会卡住？", "导出时快照被锁住了。")
    assert set(find("导出卡住")[0]["matchedTerms"]) == {"导出", "卡住"}
