from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from approvals import cmmn
from tests.approvals.cmmn.drawing import Saved, task, timer

SINCE = datetime(2026, 1, 31, 12, tzinfo=UTC)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("PT90M", "2026-01-31T13:30"),
        (" pt0,5h ", "2026-01-31T12:30"),
        ("P1M", "2026-02-28T12:00"),
        ("P1Y2W1DT1S", "2027-02-15T12:00:01"),
        ("2026-03-01", "2026-03-01T00:00"),
        ("2026-03-01 09:00", "2026-03-01T09:00"),
        ("2026-03-01T09:00:00+08:00", "2026-03-01T01:00"),
    ],
)
def test_deadlines(text, due):
    assert cmmn.deadline(text, SINCE) == utc(due)


@pytest.mark.parametrize(
    "text", ["", "P", "PT", "P1H", "soon", "2026-02-30", "R3/PT1H", "01/02/2026", "P9999Y", "9999-12-31"]
)
def test_anything_else_is_no_deadline(text):
    with pytest.raises(ValueError, match=r"ISO 8601|years"):
        cmmn.deadline(text, SINCE)


def test_a_day_keeps_the_hour_across_a_clock_change_and_24_hours_do_not():
    since = datetime(2026, 3, 28, 9, tzinfo=ZoneInfo("Europe/Berlin"))
    assert [cmmn.deadline(text, since).hour for text in ("P1D", "PT24H")] == [9, 10]


@pytest.mark.parametrize(
    ("text", "dues"),
    [
        ("PT1H", ["01-31T13:00"]),
        ("2026-02-01/P1D", ["02-02T00:00"]),
        ("R2/PT1H", ["01-31T13:00", "01-31T14:00"]),
        ("R3/2026-01-31T18:00Z/P1M", ["01-31T18:00", "02-28T18:00", "03-31T18:00"]),
        ("R2/2026-02-01/2026-02-03", ["02-01T00:00", "02-03T00:00"]),
        ("R2/P1D/2026-02-10", ["02-09T00:00", "02-10T00:00"]),
    ],
)
def test_each_occurrence_is_a_new_timer(text, dues):
    case = Saved(timer("T", text), task("A", entry="T.occur", repeat=True))
    since = SINCE
    for occurrence, due in enumerate(dues, 1):
        [running] = case.timers()
        since = running.due(since)
        assert (running.item, running.occurrence, since) == ("T", occurrence, utc(f"2026-{due}"))
        case.apply("occur", "T", instance=running.instance)
    assert case.timers() == []
    assert case.states()["A"] == ["active"] * len(dues)


def test_an_endless_repeat_skips_what_it_has_missed():
    schedule = cmmn.Schedule.parse("R/2020-01-01T09:00Z/P1D")
    first = schedule.due(SINCE, 1)
    assert (first, schedule.due(first, 2)) == (utc("2026-02-01T09:00"), utc("2026-02-02T09:00"))


@pytest.mark.parametrize("trigger", ["A.complete", "@quote.create"])
def test_a_timer_runs_from_its_start_trigger(trigger):
    case = Saved(task("A"), timer("T", "R2/PT1H", trigger))
    assert case.timers() == []
    with pytest.raises(cmmn.IllegalTransitionError, match="start trigger"):
        case.apply("occur", "T")
    case.complete("A")
    case.file_event("quote", "create")
    case.apply("occur", "T")
    assert [each.occurrence for each in case.timers()] == [2]


def test_a_timer_stops_with_its_stage():
    case = Saved(timer("T", "PT1H"))
    running = case.timers()
    case.apply("suspend", None)
    assert case.timers() == []
    case.apply("resume", None)
    assert case.timers() == running


@pytest.mark.parametrize(
    ("expression", "value", "due"),
    [
        ("${wait}", "PT2H", "01-31T14:00"),
        ("wait", timedelta(days=1), "02-01T12:00"),
        ("wait", timedelta(days=-1), "01-31T12:00"),
        ('wait - duration("P1D")', date(2026, 3, 2), "03-01T00:00"),
        ("wait", datetime(2026, 3, 1, 9, tzinfo=ZoneInfo("Asia/Shanghai")), "03-01T01:00"),
    ],
)
def test_an_expression_is_fixed_as_soon_as_it_gives_a_schedule(expression, value, due):
    case = Saved(timer("T", expression), variables={"wait": "whenever"})
    assert case.timers() == []
    assert case.waits_for(case.latest("T")) == (cmmn.Awaited("", "", expression),)
    case.update({"wait": value})
    case.update({"wait": "P9D"})
    assert [each.due(SINCE) for each in case.timers()] == [utc(f"2026-{due}")]
