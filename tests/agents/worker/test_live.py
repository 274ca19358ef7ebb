from approvals.cards import answering
from approvals.cases import opening
from ledger import trail
from ledger.sales.models import BomLine


def test_the_celery_worker_takes_a_case_to_release_over_http(live, parts, sales):
    case = opening.open_case(sales, "parts", given={"lines": 4})
    entry = live.paused(case).cards.get(status="open")
    answering.answer(entry, sales, {}, [])

    acceptance = live.paused(case).cards.get(status="open")
    assert not BomLine.objects.exists()
    answering.answer(acceptance, sales, {"verdict": "accept", "digest": acceptance.content.digest}, [])

    assert live.paused(case).released
    assert BomLine.objects.count() == 4
    assert trail.verify(str(case.pk)) is None
