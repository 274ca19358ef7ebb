import pytest

from agents.testing import CaseDriver, member

pytestmark = pytest.mark.usefixtures("parts")


def found(client, **query):
    return [case.number[-1] for case in client.get("/cases/", query).context["page"].items]


def test_it_searches_and_filters(as_, sales):
    CaseDriver.open(sales, "parts", {"company": "<i>Example</i>"}).answer(sales).answer(sales)
    CaseDriver.open(member("sales2", "sales"), "parts", {"company": "Other"})
    client = as_(sales)
    assert found(client) == found(client, activity="parts", since="2020-01-01") == ["2", "1"]
    assert found(client, q="exam") == found(client, status="released") == found(client, owner="me") == ["1"]
    assert found(client, until="2020-01-01") == found(as_(member("clerk", "payables"))) == []
    assert "&lt;i&gt;Example" in client.get("/cases/").text
    assert "No case matches" in client.get("/cases/", {"q": "nothing"}).text


@pytest.mark.parametrize(
    "query", [{"since": "x"}, {"status": "x"}, {"q": "\0"}, {"since": "2020-01-02", "until": "2020-01-01"}]
)
def test_a_bad_filter_is_named(as_, sales, query):
    assert "alert-danger" in as_(sales).get("/cases/", query).text


def test_its_queries_do_not_grow(as_, sales, queries):
    client, counts = as_(sales), []
    for _ in range(3):
        CaseDriver.open(sales, "parts", {"company": "Example"})
        counts.append(queries(client, "/cases/?q=example"))
    assert counts[0] == counts[-1] <= 15
