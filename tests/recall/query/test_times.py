"""Relative times, in the caller's time zone, and queries that are only a time."""

import time
from datetime import datetime, timedelta

import pytest

from mini_trellis.base.errors import UsageError
from mini_trellis.recall.query.recap_request import recap_request
from tests.history import Chat, paths

NOW = datetime(2026, 3, 18, 15)


@pytest.fixture(params=["EAST-13", "WEST+11"])
def midnight(request):
    """The start of today, in a time zone far from UTC."""
    if not hasattr(time, "tzset"):
        pytest.skip("a Windows process cannot change its time zone")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    time.tzset()


def test_relative_days_are_local(machine, find, midnight):
    for name, minutes in (("today", 1), ("yesterday", -1), ("week", -7 * 1440 + 1), ("older", -7 * 1440 - 1)):
        Chat(machine, name, at=(midnight + timedelta(minutes=minutes)).timestamp()).user(f"A walrus of {name}.")

    def found(**days):
        return set(paths(find("walrus", limit=9, **days)))

    assert found(since="today") == found(since="0d") == {"today"}
    assert found(since="Yesterday", until="yesterday") == {"yesterday"}
    assert found(since="7d") == found(since="1w") == {"today", "yesterday", "week"}
    assert found(until="8d") == {"older"}
    assert not found(until="9999w")
    assert recap_request("yesterday", time.time()).period[1] == midnight.timestamp()


def test_a_note_of_today_is_from_today_in_any_zone(machine, find, midnight):
    today, yesterday = (f"docs/{midnight - timedelta(days=back):%Y-%m-%d}-a.md" for back in (0, 1))
    machine.write(today, "A walrus swims.")
    machine.write(yesterday, "The walrus slept on the ice.")
    assert paths(find("walrus", since="today")) == [today]
    assert paths(find("walrus", until="yesterday")) == [yesterday]


@pytest.mark.parametrize("text", ["d", "-3d", "3m", "1.5w", "9" * 30 + "d"])
def test_another_spelling_is_refused(find, text):
    with pytest.raises(UsageError, match="7d, 2w, yesterday or today"):
        find("walrus", since=text)


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("yesterday", datetime(2026, 3, 17), datetime(2026, 3, 18)),
        ("What did we do yesterday?", datetime(2026, 3, 17), datetime(2026, 3, 18)),
        ("昨天做了什么", datetime(2026, 3, 17), datetime(2026, 3, 18)),
        ("我们上周都干了些啥？", datetime(2026, 3, 9), datetime(2026, 3, 16)),
        ("what's changed since yesterday", datetime(2026, 3, 17), NOW),
        ("最近两天的进展", NOW - timedelta(days=2), NOW),
    ],
)
def test_a_query_that_is_only_a_time_gives_its_period(query, first, last):
    assert recap_request(query, NOW.timestamp()).period == (first.timestamp(), last.timestamp())


@pytest.mark.parametrize(
    "query", ["Where did we leave off?", "where were we", "what was I working on", "last session", "上次做到哪了"]
)
def test_asking_where_we_left_off_has_no_period(query):
    assert recap_request(query, NOW.timestamp()) == (None,)


@pytest.mark.parametrize(
    "query", ["", "progress", "session summary", "yesterday's retry bug", '"yesterday"', "昨天的回调", "会话", "work"]
)
def test_a_query_with_a_topic_is_no_recap(query):
    assert recap_request(query, NOW.timestamp()) is None


@pytest.mark.parametrize("words", ["in March", "March 1", "3月"])
def test_a_date_without_its_year_may_mean_an_earlier_year(machine, find, words):
    today = datetime.now()
    latest = today.year - (today.month < 3)
    for name, year, month in (("latest", latest, 3), ("earlier", latest - 1, 3), ("autumn", latest - 1, 9)):
        Chat(machine, name, at=datetime(year, month, 1, 0, 1).timestamp()).user(f"The walrus escaped, said {name}.")
    assert paths(find(f"walrus {words}")) == ["latest", "earlier", "autumn"]
    assert paths(find(f"walrus March {latest}")) == ["latest", "autumn", "earlier"]
