import pytest

pytest.register_assert_rewrite("support")

from support.projects import Project, make_environment  # noqa: E402

pytest_plugins = ["support.issue_fixtures"]


def pytest_addoption(parser):
    parser.addoption("--no-fork", action="store_true", help="Give --no-fork to every check that the tests make.")


def pytest_configure(config):
    Project.check_flags = ("--no-fork",) * config.getoption("--no-fork")


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """An interpreter with pytest and no plugins. It is shared, so install nothing into it."""
    return make_environment(tmp_path_factory.mktemp("environment"), "pytest")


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
