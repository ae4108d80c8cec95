"""Which edits to a data file are only formatting."""

import pytest

from redproof.project.data_formats import same_data

pytestmark = pytest.mark.fast

SAME_YAML = {
    "comments": ("a: 1\n", "# why\na: 1  # so\n\n"),
    "indentation": ("a:\n  - b: 1\n", "a:\n    -   b: 1\n"),
    "kind of quotes": ("a: 'x'\n", 'a: "x"\n'),
    "flow or block": ("a: [1, 2]\n", "a:\n- 1\n- 2\n"),
    "indentation of a block scalar": ("a: |\n  x\n", "a: |\n    x\n"),
    "start of the document": ("a: 1\n", "---\na: 1\n"),
    "line endings": ("a: |\n  x\n", "a: |\r\n  x\r\n"),
    "comment beside an application's tag": ("a: !Ref b\n", "a: !Ref b  # why\n"),
}
DIFFERENT_YAML = {
    "number or text": ("a: 1\n", "a: '1'\n"),
    "integer or float": ("a: 1\n", "a: 1.0\n"),
    "quotes around a word": ("a: no\n", "a: 'no'\n"),
    "null or empty": ("a:\n", "a: ''\n"),
    "order of keys": ("a: 1\nb: 2\n", "b: 2\na: 1\n"),
    "tag of a scalar": ("a: !Ref b\n", "a: !Sub b\n"),
    "tag of a list": ("a: [b]\n", "a: !Join [b]\n"),
    "alias": ("a: &a 1\nb: &b 2\nc: *a\n", "a: &a 1\nb: &b 2\nc: *b\n"),
    "hash in a block scalar": ("|\nrate # 1\n", "|\nrate # 2\n"),
    "hash in an indented block scalar": ("a: |\n  rate # 1\n", "a: |\n  rate # 2\n"),
    "final newline of a block scalar": ("a: |\n  x\n", "a: |-\n  x\n"),
    "folding": ("a: |\n  x\n  y\n", "a: >\n  x\n  y\n"),
    "blank line in a text": ("a: x\n  y\n", "a: x\n\n  y\n"),
    "nesting": ("a:\n  b: 1\n", "a:\nb: 1\n"),
    "list or mapping": ("[a, b]\n", "{a: b}\n"),
    "second document": ("a: 1\nb: 2\n", "a: 1\n---\nb: 2\n"),
    "version": ("%YAML 1.1\n---\na: no\n", "%YAML 1.2\n---\na: no\n"),
    "malformed": ("a: [1\n", "a: [1\n# why\n"),
    "emptied": ("# why\n", ""),
}


@pytest.fixture(params=[True, False], ids=["libyaml", "pure"])
def either_parser(request, monkeypatch):
    if not request.param:
        monkeypatch.setattr("yaml.__with_libyaml__", False)


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize("edit", SAME_YAML)
def test_yaml_that_reads_the_same(edit):
    assert same_data("a.yml", *map(str.encode, SAME_YAML[edit]))


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize("edit", DIFFERENT_YAML)
def test_yaml_that_reads_differently(edit):
    assert not same_data("a.yaml", *map(str.encode, DIFFERENT_YAML[edit]))


@pytest.mark.parametrize(
    ("path", "old", "new", "is_same"),
    [
        ("a.json", b'{"a":1}', b'{ "a": 1 }', True),
        ("a.json", b'{"a":1,"b":2}', b'{"b":2,"a":1}', False),
        ("a.toml", b"a = 1", b"a=1 # why", True),
        ("a.toml", b"a = 1", b"a = 1.0", False),
        ("a.cfg", b"[a]\nb = 1", b"; why\n[a]\n\nb = 1\n", True),
        ("a.yaml", b"a: \xff", b"a:  \xff", False),
    ],
)
def test_other_formats_and_bad_bytes(path, old, new, is_same):
    assert same_data(path, old, new) is is_same
