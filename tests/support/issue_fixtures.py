"""Fixtures for the tests that read issues."""

import pytest

from support.github_server import GitHub
from support.issue_projects import SHOP, Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.root.mkdir()
    return desk


@pytest.fixture
def shop(desk):
    desk.commit(SHOP)
    return desk


@pytest.fixture
def github(desk, monkeypatch):
    """The API that both this process and the command use, from a folder that is no clone."""
    server = GitHub()
    desk.environment["GITHUB_API_URL"] = server.url
    monkeypatch.chdir(desk.root)
    for name in ("GH_TOKEN", "GITHUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GITHUB_API_URL", server.url)
    monkeypatch.setenv("REDPROOF_CACHE", str(desk.home / "cache"))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(desk.home))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.stop()
