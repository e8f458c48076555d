import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, Visitor, chromium_path, launch_chromium


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        reason = "needs Chromium on PATH (Debian: apt install chromium)"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """One server for the tests that need neither a cold start nor an environment of their own."""
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def own_server(browser, tmp_path):
    """Start a fresh server: ``own_server(MLCORE_DATA=...)``."""
    started = []

    def start(**env):
        started.append(Server(tmp_path / f"home-{len(started)}", env).start())
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture
def new_visitor(browser, request):
    """A new person each call, on the shared server unless given another."""
    visitors = []

    def arrive(server=None, **look):
        visitors.append(Visitor(browser, server or request.getfixturevalue("server"), **look))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.context.close()


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()
