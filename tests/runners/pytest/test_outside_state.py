"""Databases and caches outside the snapshot carry nothing from one side to the other, and stay as the user has them."""

import sys

import pytest

from support.projects import Project, make_environment

MODEL = "from django.db import models\nclass Order(models.Model):\n    code = models.IntegerField()\n"
MIGRATION = (
    "from django.db import migrations, models\nclass Migration(migrations.Migration):\n"
    "    dependencies = {}\n    operations = [migrations.{}]\n"
)
FIELDS = '[("id", models.AutoField(primary_key=True)), ("code", models.IntegerField())]'
SITE = {
    "shop/__init__.py": "",
    "shop/settings.py": """
        import os

        def database(name, **test):
            file = os.path.join(os.environ["MARKS"], name)
            return {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "TEST": {"NAME": file, **test}}

        INSTALLED_APPS = ["shop"]
        DATABASES = {"default": database("kept"), "other": database("other"), "copy": database("c", MIRROR="default")}
    """,
    "shop/models.py": MODEL,
    "shop/rules.py": "LIMIT = 1\n",
    "shop/migrations/__init__.py": "",
    "shop/migrations/0001_first.py": MIGRATION.format([], f'CreateModel("Order", {FIELDS})'),
}
SAVING = """
    import pytest
    from shop import rules
    from shop.models import Order

    @pytest.mark.django_db(databases="__all__", transaction=True)
    def test_saved():
        Order.objects.create(code=1)
        Order.objects.using("other").create(code=1)
        assert Order.objects.using("copy").count() == 1

    @pytest.mark.django_db
    def test_limit():
        assert Order.objects.create(code=rules.LIMIT).code == 2
"""
NEW_TESTS = {"shop/rules.py": "LIMIT = 2\n", "tests/test_orders.py": SAVING}
NEW_FIELD = {
    "shop/models.py": MODEL + "    paid = models.BooleanField(default=False)\n",
    "shop/migrations/0002_paid.py": MIGRATION.format(
        [("shop", "0001_first")], 'AddField("order", "paid", models.BooleanField(default=False))'
    ),
}
USE_EXISTING = "import pytest\n@pytest.fixture(scope='session')\ndef django_db_setup():\n    pass\n"


@pytest.fixture(scope="module")
def django_python(tmp_path_factory):
    return make_environment(tmp_path_factory.mktemp("django"), "pytest", "pytest-django", "django")


def check_beside_kept_databases(project, base, head, options=""):
    settings = {"pytest.ini": f"[pytest]\nDJANGO_SETTINGS_MODULE = shop.settings\naddopts = {options}\n"}
    project.change(SITE | settings | base, head)
    project.call(sys.executable, "-B", "-m", "pytest", "--noconftest", "-pno:cacheprovider", "--reuse-db")
    kept = {file: file.read_bytes() for file in project.marks.iterdir()}
    trace = project.check("--quick")
    assert kept and {file: file.read_bytes() for file in project.marks.iterdir()} == kept
    return trace


@pytest.mark.parametrize("options", ["--reuse-db", ""])
def test_each_side_gets_new_databases(tmp_path, django_python, options):
    trace = check_beside_kept_databases(Project(tmp_path, django_python), {}, NEW_TESTS | NEW_FIELD, options)
    assert (trace.outcome("test_saved"), trace.outcome("test_limit")) == ("passes_on_both", "witness assertion base")


@pytest.mark.parametrize(
    ("schema", "outcome"), [(NEW_FIELD, "inconclusive shared_state"), ({}, "witness assertion base")]
)
def test_an_existing_database_serves_only_while_the_models_stay(tmp_path, django_python, schema, outcome):
    base = {"tests/conftest.py": USE_EXISTING}
    trace = check_beside_kept_databases(Project(tmp_path, django_python), base, NEW_TESTS | schema)
    assert trace.outcome("test_limit") == outcome


def test_the_projects_own_cache_starts_empty_and_others_are_there(project):
    cached = """
        import os, pathlib

        def limit():
            file = pathlib.Path(os.environ["XDG_CACHE_HOME"], "post/limit")
            if not file.exists():
                file.parent.mkdir(exist_ok=True)
                file.write_text("{}")
            return (file.parent.with_name("browser") / "program").read_text() + file.read_text()
    """
    project.env["XDG_CACHE_HOME"] = str(project.marks)
    project.sh('cd "$MARKS"; mkdir post browser; printf 2 >post/limit; printf a >browser/program')
    test = "from post.limits import limit\ndef test_limit():\n    assert limit() == 'a2'\n"
    base = {"post/__init__.py": "", "post/limits.py": cached.format(1)}
    project.change(base, {"post/limits.py": cached.format(2), "tests/test_limit.py": test})
    assert project.check("--quick").outcome("test_limit") == "witness assertion base"
