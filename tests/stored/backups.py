"""The stored backups, and what must become of each."""

import tomllib
from pathlib import Path

_FOLDER = Path(__file__).parent
_VERSION = tomllib.loads((_FOLDER.parents[1] / "pyproject.toml").read_text())["project"]["version"]

FIRST = _FOLDER / "0.1.0.zip"
CURRENT = _FOLDER / f"{_VERSION}.zip"
ALL = sorted({CURRENT, *_FOLDER.glob("*.zip")})
# The demo's quotes, payments, statements and claims. Beside each is a file of what `jobs.stored` gave then.
CURRENT_JOBS = _FOLDER / "demo" / CURRENT.name
ALL_JOBS = sorted({CURRENT_JOBS, *_FOLDER.glob("demo/*.zip")})
# From the environment, so that the backups hold none.
SECRETS = dict.fromkeys(("SECRET_KEY", "TRAIL_KEY", "WORKER_TOKEN"), "only-for-the-stored-data")

# Each case by its title: the status that it was stored in, and whether it ends released.
CASES = {
    "not begun": ("running", True),
    "leased": ("running", True),
    "new customer": ("awaiting", True),
    "gaps": ("awaiting", True),
    "letter to approve": ("awaiting", True),
    "reply awaited": ("awaiting", True),
    "rejected": ("running", True),
    "to accept": ("submitted", True),
    "invoice half accepted": ("submitted", True),
    "out of budget": ("blocked", True),
    "released": ("finished", True),
    "invoice posted": ("finished", True),
    "terminated": ("finished", False),
}
# Each entry with the source of its rate, and how many of its lines have base amounts.
ENTRIES = """SELECT currency, rate_source, line_count, count(base_debit) FROM finance_journalentry AS entry
    JOIN finance_journalline ON entry_id = entry.id GROUP BY entry.id ORDER BY currency"""


def assert_finishes(site, backup):
    site.settings |= SECRETS
    assert "Intact chains" in site.manage("restore", backup)
    assert dict(site.query("SELECT title, status FROM approvals_case")) == {
        title: status for title, (status, _) in CASES.items()
    }

    assert {"released", "to accept"} <= set(site.call("tests.stored.cases:found_by_value"))

    assert site.call("tests.stored.cases:finish") == []

    ended = site.query("SELECT title, released FROM approvals_case WHERE status = 'finished'")
    assert dict(ended) == {title: released for title, (_, released) in CASES.items()}
    assert site.query("SELECT count(*) FROM sales_bomline WHERE mpn = '0470531000'") == [(10,)]
    assert site.query("SELECT sum(debit), sum(credit) FROM finance_journalline") == [(238, 238)]

    site.call("tests.stored.cases:set_up_late")
    assert site.query(ENTRIES) == [("EUR", "base", 3, 3), ("PLN", "ecb", 3, 3)]
