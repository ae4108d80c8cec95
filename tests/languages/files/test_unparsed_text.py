"""Finding a test's lines, and the names that it uses, in a language that is not parsed."""

import pytest

from redproof.languages.files.names import names_used
from redproof.languages.files.test_text import find_test

pytestmark = pytest.mark.fast

JAVA = """\
class FeeTest {
    @Test
    @Disabled
    void late() {
        early();
    }

    @Test void early()
    {
        check(2);
    }
}
"""
RUBY = 'describe Fee do\n  it "is late" do\n    expect(1)\n  end\n  it "is late again" do\n  end\nend\n'
NODE = "test('one', () => run('two'));\ntest('two', () => {\n  run();\n});\ntest('three', run);\n"


@pytest.mark.parametrize(
    ("source", "name", "lines"),
    [
        (JAVA, "shop.FeeTest::late", (2, 5)),
        (JAVA, "shop.FeeTest::early(int)[2]", (8, 4)),
        (RUBY, "is late", (2, 3)),
        (NODE, "test::two", (2, 3)),
        (NODE, "test::one #2", (1, 1)),
        (NODE, "test::tw", None),
    ],
)
def test_first_line_and_length(source, name, lines):
    found = find_test(source, name)
    assert (found and (found.line, len(found.text.split("\n")))) == lines


def test_a_test_uses_members_and_imports_but_not_its_own_words():
    file = "const { fee, idle } = require('./shop');\n"
    used = names_used("test('limit', () => { const total = fee(shop.RATE, shop['tax']); });", file)
    assert used >= {"fee", "RATE", "tax"} and used.isdisjoint({"idle", "total"})
