import os

import pytest

pytest.register_assert_rewrite("support")

from support import warm  # noqa: E402
from support.projects import Project, make_environment, own_environment, site_packages  # noqa: E402

pytest_plugins = ["support.issue_fixtures"]


def pytest_addoption(parser):
    parser.addoption("--no-fork", action="store_true", help="Give --no-fork to every check that the tests make.")
    parser.addoption("--cold", action="store_true", help="Start every process anew; see support/warm.")


def pytest_configure(config):
    Project.check_flags = ("--no-fork",) * config.getoption("--no-fork")


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """An interpreter with pytest and no plugins. It is shared, so install nothing into it."""
    return make_environment(tmp_path_factory.mktemp("environment"), "pytest")


@pytest.fixture(scope="session", autouse=True)
def warm_servers(request, python):
    if request.config.getoption("--cold"):
        yield
        return
    with warm.servers(python, site_packages(python), own_environment()) as variables:
        os.environ.update(variables)
        yield


@pytest.fixture
def project(tmp_path, python):
    """An empty repository."""
    return Project(tmp_path, python)


@pytest.fixture(scope="session")
def new_project(tmp_path_factory, python):
    """Makes empty repositories, for fixtures whose one check is read by many tests."""
    return lambda: Project(tmp_path_factory.mktemp("project"), python)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """Many tests of a file read one shared check, which a second worker would have to repeat."""
    from xdist.scheduler import LoadFileScheduling

    return LoadFileScheduling(config, log)
