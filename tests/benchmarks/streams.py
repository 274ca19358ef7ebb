"""What 500 open streams cost a web process, beside one."""

import socket
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil

from tests.benchmarks.bench import MEGABYTE, Figure, cpu_seconds
from tests.cluster.staff import Person

STREAMS = 500
CASES = 100
# Two heartbeats, at each of which a stream checks that its listener may still see the case.
QUIET_SECONDS = 50
_CONNECTIONS = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database() AND usename IS NOT NULL"


def run(bench):
    with bench.production() as site, ExitStack() as opened:
        token = site.prepare("tests.benchmarks.activity")
        web = site.start("web").ready()
        person, process = opened.enter_context(Person(token, web.url)), psutil.Process(web.pid)
        cases = [person.open("workload") for _ in range(CASES)]

        def held():
            return process.num_threads(), site.query(_CONNECTIONS)[0][0], process.memory_info().rss / MEGABYTE

        streams = [opened.enter_context(_stream(web.url, token, cases[0]))]
        one = held()
        streams += [opened.enter_context(_stream(web.url, token, cases[n % CASES])) for n in range(1, STREAMS)]
        _reach_all(person, cases, streams, "The first note.")
        many, before = held(), cpu_seconds(web.pid)
        time.sleep(QUIET_SECONDS)
        share = (cpu_seconds(web.pid) - before) / QUIET_SECONDS
        _reach_all(person, cases, streams, "The second note.")

    detail = f"{one[0]} with one stream, {many[0]} with {STREAMS}, which add {many[2] - one[2]:.0f} MB"
    yield Figure("Threads for each stream", _each(one[0], many[0]), f"{detail} and {share:.0%} of a core", at_most=0.02)
    detail = f"{one[1]} with one stream, {many[1]} with {STREAMS}"
    yield Figure("Database connections for each stream", _each(one[1], many[1]), detail, at_most=0.02)


def _each(one, many):
    """The target allows for the bounded pools, which the requests that post the notes may grow."""
    return (many - one) / (STREAMS - 1)


def _stream(url, token, case_id):
    address = urlsplit(url)
    stream = socket.create_connection((address.hostname, address.port), timeout=120)
    head = f"GET /api/v1/cases/{case_id}/stream/ HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {token}"
    stream.sendall(f"{head}\r\n\r\n".encode())
    _read_until(stream, "retry:")
    return stream


def _reach_all(person, cases, streams, text):
    for case_id in cases:
        person.send("POST", f"cases/{case_id}/notes/", json={"text": text})
    for stream in streams:
        _read_until(stream, text)


def _read_until(stream, text):
    received, deadline = b"", time.monotonic() + 120
    while text.encode() not in received:
        more = stream.recv(65536)
        assert more, received
        assert time.monotonic() < deadline, received
        received += more
