import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from ledger import dictionary
from ledger.finance import identifiers, kinds, splits
from ledger.finance.models import (
    Account,
    ExchangeRate,
    Invoice,
    InvoiceLine,
    JournalEntry,
    JournalLine,
    Period,
    Supplier,
    VatGroup,
)
from tests.ledger.finance.books import controller, march, post


def url(model, page, *args):
    return reverse(f"admin:finance_{model._meta.model_name}_{page}", args=args)


@pytest.mark.parametrize("model", [Invoice, InvoiceLine, VatGroup, JournalEntry, JournalLine])
def test_a_superuser_only_reads_posted_rows(admin_client, model):
    post()
    pk = model.objects.first().pk
    assert admin_client.get(url(model, "changelist"), {"q": "1001"}).context["cl"].result_count > 0
    assert admin_client.get(url(model, "change", pk)).status_code == 200
    for page in (url(model, "add"), url(model, "change", pk), url(model, "delete", pk)):
        assert admin_client.post(page).status_code == 403


def test_master_data_is_edited(admin_client):
    admin_client.post(url(Supplier, "add"), {"code": "S2", "name": "Example Freight", "erp_code": "007"})
    assert Supplier.objects.get(code="S2").erp_code == "007"
    reply = admin_client.post(url(Account, "add"), {"code": "2", "name": "More", "kind": "asset", "role": "payables"})
    assert "Another account has this role" in reply.text


def test_the_actions_close_and_reopen_for_those_who_may(client):
    period, user = march(), controller()
    client.force_login(user)

    def closed_after(action):
        client.post(url(Period, "changelist"), {"action": action, "_selected_action": period.pk})
        return Period.objects.get().is_closed

    assert (closed_after("close"), closed_after("reopen")) == (True, False)
    user.user_permissions.remove(Permission.objects.get(codename="close_period"))
    assert not closed_after("close")


@pytest.mark.parametrize(("typed", "code"), [("RMB", "CNY"), ("人民币", "CNY"), ("新加坡元", "SGD"), ("ｕｓｄ", "USD")])
def test_a_currency_is_typed_by_any_name_that_an_import_takes(admin_client, typed, code):
    form = admin_client.get(url(ExchangeRate, "add")).context["adminform"].form
    assert form.fields["currency"].clean(typed) == code
    assert dictionary.table_of(ExchangeRate).columns["currency"].clean(typed) == code


@pytest.mark.parametrize("mark", "，；、")
def test_a_list_is_typed_on_a_chinese_keyboard(mark):
    assert identifiers.bank_accounts(f"1102 0201{mark}3220") == ["11020201", "3220"]
    assert kinds.split(f"2695{mark} 2696") == ["2695", "2696"]
    assert list(splits.parse(f"100{mark}200")) == ["100", "200"]
