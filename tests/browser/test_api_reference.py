from playwright.sync_api import expect

from approvals.accounts.models import Token


def test_the_reference_draws_under_the_policy_and_sends_a_request(visit, live, sales):
    page, asked = visit(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/v1/docs/")

    page.get_by_role("button", name="Authorize").click()
    page.locator(".modal-ux input").fill(Token.issue(sales)[1])
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close", exact=True).click()
    page.get_by_text("Post a turn's actions").click()
    expect(page.get_by_text("A repeated post gets the first reply.")).to_be_visible()
    me = page.locator("#operations-me-get_me")
    me.get_by_text("Read whose token this is").click()
    me.get_by_role("button", name="Try it out").click()
    me.get_by_role("button", name="Execute").click()

    expect(me.locator(".live-responses-table")).to_contain_text('"username": "sales1"')
    assert [url for url in asked if not url.startswith((live.url, "data:"))] == []
