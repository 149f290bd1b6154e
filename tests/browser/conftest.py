import os

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.browser.driver import Visitor, launch, serve


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            browser = launch(playwright)
        except Error as reason:
            if os.environ.get("CI"):
                raise
            pytest.skip(f"No Chromium or Chrome could be started: {reason.message[:200]}")
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(browser):
    with serve() as (url, _):
        yield url


@pytest.fixture
def new_visitor(browser, request):
    """Makes visitors, each with a fresh browser profile, of the shared server or another."""
    contexts = []

    def make(url=None, **options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        )
        return Visitor(contexts[-1].new_page(), url or request.getfixturevalue("server"))

    yield make
    for context in contexts:
        context.close()


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()
