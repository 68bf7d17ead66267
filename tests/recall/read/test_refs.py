"""Reading refs, and the budgets of recall and read."""

import json
import random
from datetime import date
from pathlib import Path

import pytest

from mini_trellis import UsageError
from mini_trellis.base.printable import to_json
from mini_trellis.cli.render import render_read, render_recall
from tests.history import Chat, codes

NOTE = "# Payments\n\nIntro.\n\n## Retries\n\nAt most five walrus attempts.\n\n## Refunds\n\nWithin a week.\n"


def read_one(memory, ref, **options):
    (read,) = memory.read(ref, **options)["reads"]
    return read


def read_to_the_end(memory, ref, budget):
    text = ""
    while ref:
        read = read_one(memory, ref, max_chars=budget)
        text, ref = text + read["text"], read.get("next")
    return text


def test_a_ref_survives_edits_elsewhere_and_a_move(machine, memory, find):
    note = machine.write("docs/a.md", NOTE)
    ref = find("walrus")[0]["ref"]
    assert ref.startswith("docs/a.md:5@") and read_one(memory, ref)["text"] == NOTE
    note.write_text(NOTE.replace("Intro.", "A longer\nintroduction."))
    note.rename(machine.project / "docs/b.md")
    read = read_one(memory, ref)
    assert (read["changed"], read["path"], read["line"]) == (False, "docs/b.md", 6)


def test_a_changed_passage_gives_todays_section_and_never_another(machine, memory, find):
    note = machine.write("docs/a.md", NOTE)
    ref = find("walrus")[0]["ref"]
    note.write_text(NOTE.replace("five", "six"))
    read = read_one(memory, ref)
    assert read["changed"] and "six walrus" in read["text"]
    note.write_text(NOTE.replace("Retries", "Other").replace("five", "six"))
    result = memory.read(ref)
    assert (codes(result), result["reads"][0]["text"], result["reads"][0]["changed"]) == (["ref-changed"], "", True)
    note.unlink()
    assert (codes(memory.read(ref)), memory.read(ref)["reads"]) == (["ref-outside-project"], [])


def test_of_two_sections_with_one_heading_the_other_is_not_opened(machine, memory, find):
    note = machine.write("docs/a.md", "## Notes\n\nwalrus\n\n## Notes\n\nturtle\n")
    ref = find("walrus")[0]["ref"]
    note.write_text("## Notes\n\nturtle\n")
    assert read_one(memory, ref)["text"] == ""


def test_a_long_note_gives_the_section_under_its_headings(machine, memory, find):
    filler = "".join(f"## Part {number}\n\n{'Filler. ' * 50}\n\n" for number in range(30))
    machine.write("docs/a b#1.md", NOTE.replace("## Retries", f"{filler}## Retries") + filler)
    hit = find("walrus")[0]
    read = read_one(memory, hit["ref"], max_chars=900)
    assert read["text"].startswith("# Payments\n\nIntro.\n\n…\n## Retries\n\nAt most five") and read["truncated"]
    assert read_one(memory, f"{hit['path']}:{hit['line']}")["text"].startswith("At most five")


@pytest.mark.parametrize("budget", [450, 1000, 4000])
def test_following_next_gives_every_character_once(machine, memory, budget):
    rng = random.Random(budget)
    text = "".join(
        rng.choice(['say "it" ', "回调。", "\n", "\n\n", f"\n\n## {n}\n\n", "x" * 900 + " "]) for n in range(120)
    )
    machine.write("docs/a.md", text)
    assert read_to_the_end(memory, "docs/a.md", budget) == text
    turns = [
        f"turn {number} " + "word " * rng.choice([1, 1, 1, 700]) + "end"
        for number in range(8 if budget < 4000 else 230)
    ]
    chat = Chat(machine).talk(*turns)
    expected = "".join(f"{'assistant' if number % 2 else 'user'}: {turn}" for number, turn in enumerate(turns))
    assert read_to_the_end(memory, chat.id, budget).replace("\n\n", "") == expected


def test_a_turn_comes_with_its_neighbours_and_survives_appends(machine, memory, find):
    chat = Chat(machine).talk("zero", "one").compact().talk("a walrus", "four", "five")
    hit = find("walrus")[0]
    assert (hit["turn"], hit["section"], hit["title"], hit["sourceTime"]) == (
        3,
        "user",
        chat.id,
        "2026-03-01T12:00:01.000Z",
    )
    chat.user("later")
    assert read_one(memory, hit["ref"])["text"] == "assistant: one\n\nuser: a walrus\n\nassistant: four"
    chat.path.write_bytes(chat.path.read_bytes().replace(b"a walrus", b"a turtle"))
    result = memory.read(hit["ref"])
    assert (codes(result), result["reads"][0]["text"]) == (["ref-changed"], "")


def test_a_global_hit_can_be_read_but_another_projects_id_cannot(machine, memory, find):
    chat = Chat(machine, cwd=machine.home / "other").user("walrus")
    (hit,) = find("walrus", everywhere=True)
    assert hit["cwd"] == chat.cwd
    chat.agent("fresh")
    assert machine.mem("read", hit["ref"])["reads"][0]["text"] == "user: walrus\n\nassistant: fresh"
    assert codes(memory.read(chat.id)) == ["ref-missing"]


def test_bad_refs_are_warnings(machine):
    machine.write("docs/a.md", NOTE)
    refs = ["doc:v1:abc", "docs/a.md:99", "claude:nothing:1@abcdef", "x" * 9000, "docs/a.md", "docs/a.md"]
    result = machine.mem("read", *refs)
    assert codes(result) == ["ref-invalid", "ref-invalid", "ref-missing", "ref-invalid"]
    assert len(result["reads"]) == 1
    assert machine.mem("read", *[f"docs/a.md:{1 + line % 9}{' ' * line}" for line in range(9)])["truncated"] is False


def test_the_budget_bounds_all_output(machine, memory):
    for number in range(6):
        machine.write(f"docs/{number}.md", f"# Title {number}\n\n" + f'walrus "😀" 回调\\{number * 7}\n{number}\n' * 90)
    Chat(machine).talk("walrus " * 900, "x\n" * 300 + "walrus")
    refs = [hit["ref"] for hit in memory.recall("walrus", limit=9, max_chars=10**5)["hits"]]
    for budget in range(130, 4000, 97):
        recalled, read = (
            memory.recall("walrus", limit=9, max_chars=budget),
            memory.read([*refs, "nope"], max_chars=budget),
        )
        outputs = [
            to_json(recalled) + "\n",
            to_json(read) + "\n",
            render_recall(recalled, False, budget),
            render_read(read),
        ]
        assert max(len(output.encode("utf-16-le")) // 2 for output in outputs) <= budget
        assert recalled["truncated"] and all(len(hit["excerpt"]) <= 400 for hit in recalled["hits"])
        assert budget < 500 or (recalled["hits"] and read["reads"])
    assert json.loads(outputs[0]) == recalled


def test_a_printed_path_means_the_same_note_from_a_subfolder(machine):
    machine.write("README.md", "root")
    memory = machine.memory(machine.write("pkg/README.md", "package").parent)
    assert [read["text"] for read in memory.read(["README.md:1", "./README.md"])["reads"]] == ["root", "package"]


def test_a_change_late_in_a_long_section_is_shown(machine, memory, find):
    note = machine.write(
        "docs/a.md", "# Long\n\n" + "".join(f"Paragraph {n}. {'Filler. ' * 30}\n\n" for n in range(50)) + "walrus five"
    )
    ref = find("walrus")[0]["ref"]
    note.write_text(note.read_text().replace("five", "six"))
    assert "walrus six" in read_one(memory, ref)["text"]


def test_a_ref_follows_a_move_that_left_a_stub(machine, memory, find):
    machine.write("docs/a.md", NOTE)
    ref = find("walrus")[0]["ref"]
    machine.write("docs/a.md", "Moved.")
    machine.write("docs/b.md", NOTE)
    read = read_one(memory, ref)
    assert (read["path"], read["changed"], read["text"]) == ("docs/b.md", False, NOTE)


def test_a_ref_keeps_to_its_text_when_sections_with_one_heading_swap(machine, memory, find):
    machine.write("docs/a.md", "## Notes\n\nwalrus\n\n## Notes\n\nturtle\n")
    ref = find("walrus")[0]["ref"]
    machine.write("docs/a.md", "## Notes\n\nturtle\n\n## Notes\n\nwalrus\n")
    read = read_one(memory, ref)
    assert (read["changed"], read["line"]) == (False, 5)


def test_a_damaged_ref_is_invalid_and_one_that_leaves_the_project_opens_nothing(machine, memory, find):
    machine.write("docs/a.md", NOTE)
    ref = find("walrus")[0]["ref"]
    result = memory.read([ref[:-3], ref.replace("@", "+999@"), "docs/a.md#retries", "not-a-ref", f"../{ref}"])
    assert (result["reads"], codes(result)) == ([], ["ref-invalid"] * 4 + ["ref-outside-project"])
    assert read_one(memory, f"./{ref}")["text"] == NOTE


def test_a_secret_given_as_a_ref_is_not_printed(memory):
    (warning,) = memory.read("ghp_" + "Zq7Lm2Xw9Rt4" * 3)["warnings"]
    assert warning["message"].startswith("[REDACTED]: ")


def test_of_more_refs_than_fit_the_first_does_not_take_the_whole_budget(machine, memory):
    refs = [f"docs/{number}.md" for number in range(30)]
    for ref in refs:
        machine.write(ref, "A line of text.\n" * 400)
    reads = memory.read(refs)["reads"]
    assert len(reads) >= 10 and all(len(read["text"]) > 50 and read["next"] for read in reads[:10])


@pytest.mark.parametrize(
    "wrong", [{"limit": 1.5}, {"max_chars": "900"}, {"under": "a\0"}, {"source": "docs", "kind": "dialogue"}]
)
def test_a_wrong_argument_is_a_usage_error(memory, wrong):
    with pytest.raises(UsageError):
        memory.recall("walrus", **wrong)


def test_dates_and_paths_as_python_has_them(machine):
    note = machine.write("docs/2026-01-02.md", NOTE)
    (hit,) = machine.memory(note).recall("walrus", since=date(2026, 1, 2), under=Path("docs"))["hits"]
    assert hit["path"] == "docs/2026-01-02.md"


def test_a_ref_survives_an_edit_earlier_in_its_own_long_section(machine, memory, find):
    paragraphs = [f"Paragraph {n}. {'Filler. ' * 30}\n\n" for n in range(60)]
    paragraphs[40] = "The walrus.\n\n"
    note = machine.write("docs/a.md", "# Long\n\n" + "".join(paragraphs))
    ref = find("walrus")[0]["ref"]
    line = read_one(memory, ref)["line"]
    note.write_text("# Long\n\n" + "A new paragraph of some length.\n\n" * 70 + "".join(paragraphs))
    read = read_one(memory, ref)
    assert (read["changed"], read["line"]) == (False, line + 140) and "The walrus." in read["text"]


def test_a_path_in_another_letter_case_opens_the_note(machine, memory):
    machine.write("docs/Retries.md", "# Retries\n\nFive times.\n")
    (read,) = memory.read("DOCS/retries.md")["reads"]
    assert (read["path"], read["text"]) == ("docs/Retries.md", "# Retries\n\nFive times.\n")
