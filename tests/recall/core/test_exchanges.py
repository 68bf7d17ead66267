"""Exchanges, and the cues that tell what a message does."""

import random

import pytest

from mini_trellis.indexers.text.passages import TurnPassage
from mini_trellis.recall.core import cues
from mini_trellis.recall.core.exchanges import exchange_turns, exchanges

REPORT = "The export is fixed. " + "It now runs in batches of a thousand rows. " * 12


def session(*lines):
    """`> ` starts the person's turn, `$ ` a command and `! ` an error; any other line is the agent's."""
    passages, turn, step = [], -1, 0
    for line in lines:
        kind = {"$": "command", "!": "error"}.get(line[0], "dialogue")
        turn, step = (turn + 1, 0) if kind == "dialogue" else (turn, step + 1)
        role = "user" if line[0] == ">" else "assistant"
        place = {"turn": turn, "step": step, "offset": 0, "inherited": False, "origin": ("p", "s", "id")}
        passages.append(TurnPassage(text=line.lstrip(">$! "), kind=kind, time=None, role=role, **place))
    return passages


def texts(passages):
    return [each.text for each in passages]


def test_an_exchange_has_a_request_work_and_a_conclusion():
    first, second = exchanges(
        session("> Why?", "> It hangs.", "Let me look.", "$ make", "A lock.", "> Rename it", "I'll start there.")
    )
    assert texts(first.request) == ["Why?", "It hangs."]
    assert (texts(first.conclusion), first.is_cut_off) == (["A lock."], False)
    assert (second.conclusion, second.is_cut_off) == ([], True)


def test_naming_a_session_after_its_conclusion_does_not_cut_it_off():
    assert not exchanges(session("> Why?", "A lock.", "$ session name: Locks"))[0].is_cut_off


def test_an_afterthought_is_not_the_conclusion_but_a_result_of_further_work_is():
    assert texts(exchanges(session("> Go", REPORT, "That was only a late log line."))[0].conclusion) == [REPORT]
    assert texts(exchanges(session("> Go", REPORT, "$ make", "It still hangs."))[0].conclusion) == ["It still hangs."]


@pytest.mark.parametrize("cause", ["The issue is a stale lock file.", "原因是锁文件过期了。"])
def test_an_error_is_fixed_by_the_message_that_explains_it_or_else_by_the_conclusion(cause):
    (exchange,) = exchanges(session("> Go", "! Locked", "Let me look.", cause, "! Full", "Shipped.", "! Late"))
    assert [texts(exchange.fix_for(error)) for error in exchange.errors] == [[cause], ["Shipped."], []]


def test_bounds_from_the_requests_alone_agree_with_grouping_the_passages():
    chance = random.Random(1)
    for _ in range(200):
        passages = session(*chance.choices(["> ask", "say"], k=chance.randint(1, 9)))
        requests = [each.turn for each in passages if each.role == "user"]
        for exchange in exchanges(passages):
            turns = [each.turn for each in exchange.request + exchange.work]
            assert all(list(exchange_turns(requests, len(passages), turn)) == turns for turn in turns)


@pytest.mark.parametrize(
    ("cue", "yes", "no"),
    [
        (cues.is_narration, "Good catch. Let me check how the login is set up.", "Done. Let me know if it fails."),
        (cues.is_narration, "I’ll look at the job first.", "I'll use SQS, because it is managed."),
        (cues.is_narration, "Now the schedule.", "Now the export runs on Sundays at two."),
        (cues.is_narration, "Now update the tests:", "It hangs because of VACUUM. Let me move it."),
        (cues.is_narration, "看起来有个类型错误，我来修复一下。", "根因是锁超时，我来修复。"),
        (cues.is_narration, "明白了，先确认一下分支状态。", "导出已改到周日两点，现在不会卡住。"),
        (cues.is_narration, "好的，我先看一下导出任务。", "导出卡住是因为 VACUUM 锁表。我来改时间。"),
        (cues.is_narration, "现在更新测试：", "现在导出每周日运行。"),
        (cues.concedes, "You're right, it is five.", "It is five."),
        (cues.concedes, "抱歉，应该是五次。", "是五次。"),
        (cues.objects, "No, it is five.", "Now make it five."),
        (cues.objects, "不对，是五次。", "改成五次。"),
        (cues.states_rule, "From now on use pnpm.", "Install it with pnpm."),
        (cues.states_rule, "以后都用 pnpm。", "用 pnpm 装一下。"),
        (cues.is_go_ahead, "yes please", "Rename the page"),
        (cues.is_go_ahead, "继续", "重命名页面"),
    ],
)
def test_cues(cue, yes, no):
    assert (cue(yes), cue(no)) == (True, False)
