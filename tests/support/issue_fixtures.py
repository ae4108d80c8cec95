"""Fixtures for the tests that read issues."""

import pytest

from support.github_server import GitHub
from support.issue_projects import SHOP, WorkFolder


@pytest.fixture
def work_folder(tmp_path):
    work_folder = WorkFolder(tmp_path)
    work_folder.root.mkdir()
    return work_folder


@pytest.fixture
def shop(work_folder):
    work_folder.commit(SHOP)
    return work_folder


@pytest.fixture
def github(work_folder, monkeypatch):
    """The API that both this process and the command use, from a folder that is no clone."""
    server = GitHub()
    work_folder.environment["GITHUB_API_URL"] = server.url
    monkeypatch.chdir(work_folder.root)
    for name in ("GH_TOKEN", "GITHUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GITHUB_API_URL", server.url)
    monkeypatch.setenv("REDPROOF_CACHE", str(work_folder.home / "cache"))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(work_folder.home))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.stop()
