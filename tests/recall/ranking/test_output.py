"""What a result spends its characters on, and what it says of files that are gone."""

import random

from tests.history import Chat


def test_the_next_two_matches_are_named_in_a_line_each(machine, memory):
    for number in range(7):
        machine.write(f"docs/{number}.md", f"The walrus eats {number} clams.\n\n" + "Other matters follow. " * 9)
    six = [hit["ref"] for hit in memory.recall("walrus", limit=6, max_chars=9000)["hits"]]
    more = memory.recall("walrus")["more"]
    assert [each["ref"] for each in more] == six[3:5]
    assert all(each["excerpt"].startswith("The walrus eats") and len(each["excerpt"]) <= 90 for each in more)
    assert f"more: {six[3]}  The walrus" in machine.run("mem", "recall", "walrus").stdout
    assert "more" not in memory.recall("walrus", max_chars=900)


def test_with_nothing_strong_few_characters_are_spent(machine, memory):
    for number in range(7):
        machine.write(f"docs/{number}.md", f"The walrus eats {number} clams. " + "Other matters follow. " * 40)
    result = memory.recall("walrus kubernetes ingress")
    assert [len(hit["excerpt"]) <= 180 for hit in result["hits"]] == [True] * 3 and "more" not in result


def test_a_hit_says_which_of_its_files_are_gone(machine, find):
    machine.write("src/pay/new.py", "")
    machine.write("apps/web/src/page.ts", "")
    machine.write(
        "docs/a.md",
        "The walrus is in `src/pay/old.py:12`, src/pay/new.py and src/page.ts; not src/*.py, ../src/x.py, "
        "https://example.com/src/y.py, ~/src/z.py or other/repo.js.",
    )
    Chat(machine).talk("hi", f"海象在{machine.project / 'src/pay/gone.py'}里，见src/pay/old.py。")
    assert find("walrus")[0]["missingFiles"] == ["src/pay/old.py"]
    assert find("海象")[0]["missingFiles"] == ["src/pay/gone.py", "src/pay/old.py"]
    assert "no longer there: src/pay/old.py" in machine.run("mem", "recall", "walrus").stdout
    machine.write("src/pay/old.py", "")
    assert "missingFiles" not in find("walrus")[0]


def test_a_file_gives_the_conclusion_of_its_edit_and_no_narration(machine, find):
    chat = Chat(machine).talk("Go.", "Let me look.").agent("Now update the backoff:")
    chat.tool("Edit", file_path=str(machine.write("retry.py", "")))
    chat.agent("Let me test it.").agent("Now run the linter:").agent("Jitter spreads the retries out.")
    said = [hit["excerpt"] for hit in find("", file="retry.py") if hit["kind"] == "dialogue"]
    assert said == ["Jitter spreads the retries out."]


def test_any_text_gives_an_excerpt_within_the_limit(machine, memory):
    chance = random.Random(1)
    pieces = ["```", "```py", "---", "- ", "| a |", "# ", "key: 1", "}", "  ", "。", ". ", "x" * 150, "海象", "walrus"]
    for number in range(120):
        text = "".join(chance.choice(pieces) + chance.choice(["", " ", "\n", "\n\n"]) for _ in range(30))
        text = f"{text} walrus {number}"
        machine.write(f"docs/{number}.md", text) if number % 2 else Chat(machine, f"s{number}").talk(text, text[::-1])
    hits = memory.recall("walrus", limit=200, max_chars=10**6)["hits"]
    assert len(hits) > 80 and all(0 < len(hit["excerpt"]) <= 400 for hit in hits)


def test_a_sentence_that_refers_back_brings_the_one_before_it(machine, find):
    cause, effect, aside = (
        f"{start} {'goes on and ' * 13}ends." for start in ("The belt", "This walrus feeder stall", "A feeder visit")
    )
    machine.write("docs/a.md", f"{cause} {effect} {aside}")
    assert find("walrus feeder")[0]["excerpt"] == f"{cause} {effect}…"


def test_a_long_sentence_is_cut_between_words(machine, find):
    machine.write("docs/a.md", "The walrus " + "overwinters " * 60)
    assert find("walrus")[0]["excerpt"].endswith(" overwinters…")
