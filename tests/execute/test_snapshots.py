"""A snapshot holds what a checkout would, and nothing leaks into it or between attempts."""

import shutil

import pytest

from support.parcels import BASE, CAUGHT, FIX, LIMIT, UNTESTED_FIX, module

FACTS = {
    "executable": "subprocess.check_output('./tools/hello') == b'hello\\n'",
    "not_executable": "not os.access('post/weight.py', os.X_OK)",
    "symlink": "os.readlink('data/link') == 'real' and read('data/link') == b'real'",
    "linked_folder": "read('linked/real') == b'real'",
    "dangling_symlink": "os.path.islink('data/dangling')",
    "export_ignore": "read('data/private') == b'private'",
    "export_subst": "read('data/stamp') == b'$Format:%H$'",
    "line_endings": "read('data/table.dos') == b'a\\r\\n'",
    "odd_name": "read('data/a \"b\"\\n*é') == b'odd'",
    "submodule": "read('vendor/rates') == b'rates'",
    "generated_version": "importlib.import_module('post._version').number == 7",
    "ignored_package_data": "read('post/compiled.mo') == b'mo'",
    "ignored_test_data": "read('tests/downloads/rates.csv') == b'1'",
    "no_large_ignored_folder": "not os.path.exists('tests/output')",
    "git_describe": "subprocess.check_output(['git', 'describe', '--tags', '--match=v*']).startswith(b'v1.2')",
    "git_root": "os.path.samefile(subprocess.check_output(['git', 'rev-parse', '--show-toplevel'])[:-1], '.')",
    "no_untracked_file": "not os.path.exists('post/untracked.py')",
    "ignored_settings": "os.path.exists('.env')",
}


@pytest.fixture(scope="module")
def faithful(new_project):
    project, library = new_project(), new_project().commit({"rates": b"rates"})
    project.write(
        {
            ".gitattributes": "data/private export-ignore\ndata/stamp export-subst\n*.dos text eol=crlf\n",
            "data/private": b"private",
            "data/stamp": b"$Format:%H$",
            "data/table.dos": b"a\r\n",
            "data/real": b"real",
            'data/a "b"\n*é': b"odd",
            "tools/hello": "#!/bin/sh\necho hello\n",
        }
    )
    project.sh("chmod +x tools/hello; ln -s real data/link; ln -s data linked; ln -s nowhere data/dangling")
    project.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.root, "vendor")
    project.commit(BASE | {".gitignore": "_version.py\n*.mo\n.env\ndownloads/\noutput/\n"}, tag="v1.2")
    tests = "import importlib, os, pathlib, subprocess\ndef read(path):\n    return pathlib.Path(path).read_bytes()\n"
    tests += "".join(f"def test_{name}():\n    assert {fact}\n" for name, fact in FACTS.items())
    project.change({}, UNTESTED_FIX | {"tests/test_facts.py": tests})
    project.write({"post/_version.py": "number = 7\n", "post/compiled.mo": b"mo", "post/untracked.py": "", ".env": ""})
    project.write({"tests/downloads/rates.csv": b"1"} | {f"tests/output/{number}": b"" for number in range(501)})
    return project.check("--quick")


@pytest.mark.parametrize("name", FACTS)
def test_both_sides_are_like_a_checkout(faithful, name):
    assert faithful.outcome(f"test_{name}") == "passes_on_both", faithful.test(f"test_{name}")["detail"]


def test_a_mode_can_be_the_fix(project):
    test = "import subprocess\ndef test_runs():\n    assert subprocess.call('post/hook.sh', shell=True) == 0\n"
    project.commit(BASE | {"post/hook.sh": "#!/bin/sh\n"}, tag="old").sh("chmod +x post/hook.sh")
    assert project.commit({"tests/test_hook.py": test}, tag="new").check().outcome("test_runs") == CAUGHT


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_lfs_files_have_their_content(project):
    project.sh("git lfs install --local --skip-repo && git lfs track '*.bin'")
    test = module("def test_limit():\n    assert is_heavy(int(open('tests/limit.bin').read()))\n")
    project.commit(BASE, tag="old").write(UNTESTED_FIX | {"tests/limit.bin": "20", "tests/test_weight.py": test})
    assert project.check("--quick", revisions="old").outcome(LIMIT) == CAUGHT
    assert project.commit(tag="new").check("--quick").outcome(LIMIT) == CAUGHT


def test_a_sparse_checkout_in_a_linked_worktree(project):
    project.change(BASE, FIX).sh("git worktree add -q ../linked new && git -C ../linked sparse-checkout set post")
    assert project.check("--quick", revisions="old", cwd=project.home / "linked").outcome(LIMIT) == CAUGHT


def test_the_old_side_has_the_bases_manifest_with_the_heads_pytest_section(project):
    manifest = "[project]\nversion = '{0}'\n[tool.pytest.ini_options]\nmarkers = ['m{0}']\n"
    test = module("""
        import tomllib

        def test_sides(pytestconfig):
            assert "m2" in pytestconfig.getini("markers")
            with open("pyproject.toml", "rb") as file:
                assert tomllib.load(file)["project"]["version"] == str(1 + is_heavy(20))
    """)
    head = UNTESTED_FIX | {"pyproject.toml": manifest.format(2), "tests/test_sides.py": test}
    trace = project.change(BASE | {"pyproject.toml": manifest.format(1)}, head).check("--quick")
    assert trace.outcome("test_sides") == "passes_on_both"


def test_configuration_from_outside_does_not_leak_in(project):
    (project.home / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    (project.home / "conftest.py").write_text("raise SystemExit\n")
    project.change(BASE, FIX)
    project.env |= {"PYTEST_ADDOPTS": "-k nothing", "PYTEST_PLUGINS": "nowhere", "PYTHONOPTIMIZE": "2"}
    project.env |= {"GIT_DIR": str(project.root / ".git"), "GIT_WORK_TREE": str(project.root)}
    assert project.check("--quick").outcome(LIMIT) == CAUGHT


SHARING = module("""
    import os, pathlib, tempfile

    STATE = []

    def fresh(path):
        pathlib.Path(path).touch(exist_ok=False)
        return is_heavy(20)

    def test_file_in_the_snapshot():
        assert fresh("left-over")

    def test_same_file_from_another_test():
        assert fresh("left-over")

    def test_file_in_the_temporary_folder():
        assert fresh(os.path.join(tempfile.gettempdir(), "left-over"))

    def test_pytests_cache(cache):
        assert cache.get("post/seen", None) is None
        cache.set("post/seen", True)
        assert is_heavy(20)

    def test_edits_a_tracked_file():
        file = pathlib.Path("tests/note.txt")
        assert file.read_text() == "a"
        file.write_text("b")
        assert is_heavy(20)

    def test_deletes_a_tracked_file():
        os.remove("tests/note.txt")
        assert is_heavy(20)

    def test_locks_a_folder():
        os.makedirs("locked/inner")
        os.chmod("locked", 0)
        assert is_heavy(20)

    def test_memory():
        STATE.append(1)
        assert STATE == [1] and is_heavy(20)

    def test_memory_again():
        STATE.append(1)
        assert STATE == [1] and is_heavy(20)
""")


def test_no_attempt_sees_what_another_left(project):
    project.change(BASE | {"tests/note.txt": "a"}, UNTESTED_FIX | {"tests/test_sharing.py": SHARING})
    trace = project.check("--quick")
    outcomes = {row["id"]: trace.outcome(row["id"]) for row in trace["tests"]}
    assert outcomes == dict.fromkeys(outcomes, CAUGHT) and len(outcomes) == SHARING.count("def test_")


def test_each_attempt_has_its_own_hash_seed(project):
    test = module("""
        import os

        def test_limit():
            open(os.path.join(os.environ["MARKS"], str(hash("post"))), "w").close()
            assert is_heavy(20)
    """)
    project.change(BASE, UNTESTED_FIX | {"tests/test_seed.py": test}).check("--quick", "--repeat", "4")
    assert len(list(project.marks.iterdir())) == 4


def test_a_thread_started_on_import_survives(project):
    test = module("""
        from concurrent.futures import ThreadPoolExecutor

        POOL = ThreadPoolExecutor(1)
        POOL.submit(int).result()

        def test_first():
            assert POOL.submit(is_heavy, 20).result(timeout=5)

        def test_second():
            assert POOL.submit(is_heavy, 20).result(timeout=5)
    """)
    trace = project.change(BASE, UNTESTED_FIX | {"tests/test_pool.py": test}).check("--quick", "--repeat", "2")
    assert trace.outcome("test_first") == trace.outcome("test_second") == CAUGHT
    assert any("thread" in note for note in trace["notes"]) == ("--no-fork" not in project.check_flags)


def test_without_forking(project):
    trace = project.change(BASE, FIX).check("--no-fork", "--jobs", "1", "--repeat", "2")
    assert (trace.outcome(LIMIT), trace.change("is_heavy")["status"]) == (CAUGHT, "pinned")
