"""The base layout and its script, in Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.config.people import PASSWORD, account

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH"),
    pytest.mark.urls("tests.config.sample_site"),
]


@contextmanager
def chromium_page(base_url):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=base_url, viewport={"width": 375, "height": 700})
        violations = []
        page.on("console", lambda line: "Content Security Policy" in line.text and violations.append(line.text))
        page.on("pageerror", violations.append)
        yield page
        assert violations == []


def sign_in(page, password=PASSWORD):
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_an_expired_sign_in_loses_nothing_that_was_typed(live_server, transactional_db):
    account()
    with chromium_page(live_server.url) as page:
        page.goto("/note/")
        assert_accessible(page)
        page.get_by_label("Username").fill("sales1")
        sign_in(page)

        note, send = page.get_by_label("Note"), page.get_by_role("button", name="Send")
        note.fill("stale")
        send.click()
        expect(page.get_by_role("alert")).to_have_text("<b>Someone</b> was first.")
        assert_accessible(page)

        note.fill("40 boards")
        page.context.clear_cookies()
        send.click()
        sign_in(page, "wrong")
        expect(page.get_by_role("dialog")).to_contain_text("do not match")
        sign_in(page)
        expect(page.get_by_role("dialog")).to_be_hidden()
        send.click()
        expect(page.get_by_text("Saved: 40 boards")).to_be_visible()

        # A plain form on the same page still holds the token from before the second sign-in.
        page.get_by_label("Account: sales1").click()
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
