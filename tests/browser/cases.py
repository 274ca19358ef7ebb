"""Short ways around the case page."""

from playwright.sync_api import expect

from tests.browser.checks import PHONE, assert_accessible


def card(page, kind):
    found = page.locator(f"article.card-{kind}:not(.closed)")
    expect(found).to_be_visible()
    return found


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def expect_standing(page, heading):
    expect(page.locator("#standing").get_by_role("heading", name=heading, exact=True)).to_be_visible()


def assert_accessible_at_both_widths(page):
    desktop = page.viewport_size
    for size in (PHONE, desktop):
        page.set_viewport_size(size)
        assert_accessible(page)
