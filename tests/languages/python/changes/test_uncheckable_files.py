"""Which changed files no test here can check."""

import pytest

from support.differences import changes_in, difference_of

UNCHECKABLE = """
    web/site.css post/static/site.css post/static/cart.js web/app.ts infra/main.tf cmd/serve.go jvm/Main.java start.sh
    helm/post/values.yaml helm/post/templates/service.yaml k8s/deployment.yaml ops/alerts.json post/port.toml
""".split()
CHECKABLE = """
    post/data/rates.json post/zones.csv post/_speed.c templates/base.html config/rates.yaml queries/monthly/late.sql
    run.sh web/tested.js native/src/lib.rs native/CMakeLists.txt locale/de/messages.po seeds/first.csv
""".split()
UNCHANGED = {
    "post/__init__.py": "A = 'config/rates.yaml', Path('queries').rglob('*'), 'sh run.sh', 'site.css', glob('*.csv')\n",
    "post/weight.py": "",
    "tests/test_web.py": "def test_it():\n    assert open('../tested.js')\n",
    "helm/post/Chart.yaml": "name: post\n",
    "native/pyproject.toml": "[build-system]\nrequires = ['maturin']\n",
}


@pytest.fixture(scope="module")
def difference(new_project):
    base, head = (dict.fromkeys(UNCHECKABLE + CHECKABLE, f"x: {n}\n") for n in (1, 2))
    return difference_of(new_project().change(base | UNCHANGED, head))


@pytest.mark.parametrize("path", UNCHECKABLE + CHECKABLE)
def test_a_changed_file(difference, path):
    assert path in changes_in(difference)
    assert (path in difference.uncheckable) == (path in UNCHECKABLE)
