"""Taking orders through an installation while things break, and what must hold afterwards."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.lines import LINES, line
from tests.cluster.staff import Person

ACTIVITY = "tests.faults.activity"
AT_A_TIME = 10


class Clerk(Person):
    """Looks in the mailbox when asked whether a mail went out, and calls `after_post` when a case needs a worker."""

    def __init__(self, token, *urls, mailbox, after_post=lambda case_id: None):
        super().__init__(token, *urls, careful=True)
        self._mailbox, self._after_post = mailbox, after_post

    def paused(self, case_id):
        self._after_post(case_id)
        return super().paused(case_id)

    def choose(self, case_id, card):
        if card["kind"] != "decide":
            return {}
        return {"option": "happened" if self._mailbox.received[case_id] else "not"}


def take_orders(clerk, count, faults):
    """The faults are spread over the orders, so each comes while others are under way."""
    before = {(index + 1) * count // (len(faults) + 1): fault for index, fault in enumerate(faults)}
    assert len(before) == len(faults)
    one_at_a_time = threading.Lock()

    def order(index):
        if index in before:
            with one_at_a_time:
                before[index]()
        return clerk.finish(clerk.open("order"))["id"]

    with ThreadPoolExecutor(AT_A_TIME) as pool:
        return list(pool.map(order, range(count)))


def assert_done_once(site, mailbox, case_ids):
    count = len(case_ids)
    assert site.query("SELECT status, released, count(*) FROM approvals_case GROUP BY 1, 2") == [("finished", 1, count)]
    assert site.query("SELECT count(draft_id), count(DISTINCT draft_id) FROM ledger_release") == [(count, count)]
    assert site.query("SELECT build_quantity, count(*) FROM sales_inquiry GROUP BY 1") == [(100, count)]
    lines = site.query("SELECT line_no, mpn, quantity, count(*) FROM sales_bomline GROUP BY 1, 2, 3 ORDER BY 1")
    expected = map(line, range(1, LINES + 1))
    assert lines == [(each["line_no"], each["mpn"], int(each["quantity"]), count) for each in expected]
    assert site.query("SELECT count(*) FROM ledger_change WHERE address LIKE 'sales.%'") == [(count * (LINES + 1),)]
    assert mailbox.received == dict.fromkeys(case_ids, 1)
    assert f"Intact chains: {count + 1} of {count + 1}." in site.manage("verify_trail")
    assert site.call("tests.cluster.inside:unreplayable") == []
