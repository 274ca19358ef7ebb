"""Processor time per case on workload W, beside LangGraph's. The two take turns, so they meet the same machine."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psycopg

from tests.benchmarks.bench import Figure, cpu_seconds
from tests.benchmarks.langgraph_peer import peer
from tests.benchmarks.lines import LINES
from tests.cluster.servers import wait_until
from tests.cluster.staff import Person

AT_A_TIME = 4
WARM_UP = 40


def run(bench):
    rounds, cases = (3, 16) if bench.quick else (5, 60)
    with bench.production() as site:
        url, token = site.settings["DATABASE_URL"], site.prepare("tests.benchmarks.activity")
        web = site.start("web").ready()
        worker, sweep = site.start("worker", API_URL=web.url), site.start("sweep")
        with (
            Person(token, web.url) as person,
            psycopg.connect(url, autocommit=True) as watcher,
            peer(url, AT_A_TIME) as their_case,
        ):
            our_case = partial(_one_case, person, watcher)
            database = partial(cpu_seconds, bench.postgres.process.pid, without=watcher.info.backend_pid)
            parts = {"web": web, "worker": worker, "sweep": sweep, "Redis": bench.redis.process}
            our_clocks = {name: partial(cpu_seconds, part.pid) for name, part in parts.items()}
            sides = [(our_case, our_clocks, Counter()), (their_case, {"Python": time.process_time}, Counter())]
            for one_case, _, _ in sides:
                _spend(one_case, WARM_UP, {})
            for _ in range(rounds):
                for one_case, clocks, spent in sides:
                    spent.update(_spend(one_case, cases, clocks | {"PostgreSQL": database}))
        _check(site, WARM_UP + rounds * cases)
    ours, theirs = (spent for _, _, spent in sides)
    detail = f"Countersign {_per_case(ours, rounds * cases)}; LangGraph {_per_case(theirs, rounds * cases)}"
    yield Figure("CPU per case, to LangGraph's", ours.total() / theirs.total(), detail, at_most=3)


def _one_case(person, watcher):
    """A person is told of a card, and does not poll. The watcher stands in for that, and its time is not counted."""
    case_id = person.open("workload")
    paused = "SELECT FROM approvals_case WHERE id = %s AND status <> 'running'"
    for _ in ("question", "acceptance"):
        wait_until(lambda: watcher.execute(paused, [case_id]).rowcount, "a card", pause=0.03)
        person.answer(*person.cards(case_id))


def _spend(one_case, cases, clocks):
    before = {name: clock() for name, clock in clocks.items()}
    with ThreadPoolExecutor(AT_A_TIME) as pool:
        list(pool.map(lambda _: one_case(), range(cases)))
    return {name: clock() - before[name] for name, clock in clocks.items()}


def _check(site, cases):
    assert site.query("SELECT released, turns, count(*) FROM approvals_case GROUP BY 1, 2") == [(True, 5, cases)]
    copies = "SELECT count(*) FROM sales_bomline GROUP BY line_no, mpn, manufacturer, description, quantity"
    assert site.query(copies) == [(2 * cases,)] * LINES


def _per_case(spent, cases):
    parts = ", ".join(f"{name} {1000 * seconds / cases:.1f}" for name, seconds in spent.items())
    return f"{1000 * spent.total() / cases:.1f} ms ({parts})"
