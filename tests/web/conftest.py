"""A real Chromium: the one that $CHROMIUM names, the one on PATH, or Playwright's own."""

import os
import shutil

import pytest
from playwright.sync_api import Error, expect, sync_playwright

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
        except Error as error:
            pytest.fail(f"Install Chromium (`apt-get install chromium`), or name it in $CHROMIUM. {error}")
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    page, complaints = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("dialog", lambda dialog: complaints.append(dialog.message))
    page.set_default_timeout(120_000)
    page.complaints = complaints
    yield page
    page.close()
    assert complaints == []
