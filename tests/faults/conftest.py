import asyncio
from collections import Counter
from email import message_from_bytes

import pytest
from aiosmtpd.controller import Controller

from tests.cluster import servers
from tests.cluster.installation import Installation


class Mailbox:
    """Counts mails by subject. It is slow to confirm one, so that a crash can fall between sending and knowing."""

    def __init__(self):
        self.received, self.delay, self.port = Counter(), 0.3, servers.free_port()

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.received[message_from_bytes(envelope.content)["Subject"]] += 1
        await asyncio.sleep(self.delay)
        return "250 OK"


@pytest.fixture
def mailbox():
    box = Mailbox()
    controller = Controller(box, hostname="127.0.0.1", port=box.port, ready_timeout=60)
    controller.start()
    yield box
    controller.stop()


@pytest.fixture
def postgres():
    if not servers.INSTALLED:
        pytest.skip("needs PostgreSQL's server and Redis")
    with servers.Postgres() as server:
        yield server


@pytest.fixture
def redis(postgres):
    with servers.Redis() as server:
        yield server


@pytest.fixture
def default(tmp_path, mailbox):
    quick = {"LEASE_SECONDS": 6, "SWEEP_SECONDS": 1, "RATE_LIMIT": 10**6}
    with Installation(tmp_path, EMAIL_URL=f"smtp://127.0.0.1:{mailbox.port}", LOG_FORMAT="json", **quick) as site:
        yield site


@pytest.fixture
def production(default, postgres, redis):
    default.settings |= {"DATABASE_URL": postgres.new_database(), "BROKER_URL": redis.url}
    return default
