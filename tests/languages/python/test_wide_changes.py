"""A wider change starts no more git processes."""

from unittest.mock import patch

from redproof.git.repository import Repository
from redproof.languages.python.reach.code_links import LinkFinder

from support.differences import trees_of
from support.static_check import read


def files(count, version):
    """Modules, scripts, documents and other files, each kind with a search of its own."""
    tree = {"post/__init__.py": ""}
    for n in range(count):
        tree[f"post/m{n}.py"] = f"def f{n}():\n    return {version}\n"
        tree[f"post/typed{n}.py"] = f"from lib import d{n}\n@d{n}\ndef g{n}(x: T{version}): ...\n"
        tree[f"post/renamed{n}.py"] = f"def v{version}_{n}(a{version}):\n    return {n}\nX = v{version}_{n}(1)\n"
        tree[f"run{n}.py"] = f"if __name__ == '__main__':\n    print({version})\n"
        tree |= {f"notes{n}/plan{n}.md": f"{version}\n", f"ops{n}/job{n}.yaml": f"a: {version}\n"}
    return tree


def git_calls(project, count):
    project.change(files(count, 1), files(count, 2))
    with patch.object(Repository, "run", autospec=True, side_effect=Repository.run) as run:
        read(project)
    return run.call_count


def test_git_is_not_called_for_each_file(new_project):
    assert git_calls(new_project(), 20) == git_calls(new_project(), 2)


def test_thousands_of_words_take_one_search_and_give_the_same_answer(project):
    texts = {
        "a.py": "class Cart: 'rates.csv' # größe\n",
        "b.py": "Carts = my_rates.csv\n",
        "c.txt": "Cart\n",
        "d.py": "",
    }
    words = ["Carts", "class Cart", "rates.csv", "größe"]
    with trees_of(project.change({}, texts)) as trees:
        expected = trees.head.mentions(words, ["*.py"])
        assert trees.head.entries
        with patch.object(Repository, "run", autospec=True, side_effect=Repository.run) as run:
            assert trees.head.mentions([*words, *(f"w{n}" for n in range(5000))], ["*.py"]) == expected
    assert run.call_count == 1
    assert expected == {"a.py": {"class Cart", "rates.csv", "größe"}, "b.py": {"Carts"}}


def test_each_of_many_namesakes_is_reached_by_its_own_test_in_few_steps(project):
    source = "def run():\n    return {0}\nclass Job:\n    def start(self):\n        return {0}\n"
    test = "from post.m{0} import Job, run\ndef test_run():\n    run()\ndef test_start():\n    Job().start()\n"
    base, head = ({f"post/m{n}.py": source.format(version) for n in range(40)} for version in (1, 2))
    base |= {f"tests/test_m{n}.py": test.format(n) for n in range(40)} | {"post/__init__.py": ""}
    with patch.object(LinkFinder, "uses_in", autospec=True, side_effect=LinkFinder.uses_in) as uses_in:
        trace = read(project.change(base, head))
    assert trace.change("post/m7.py::run")["tests"] == ["tests/test_m7.py::test_run"]
    assert trace.change("post/m7.py::Job.start")["tests"] == ["tests/test_m7.py::test_start"]
    assert uses_in.call_count < 40 * 10
