"""The highlighting of the page's diffs."""

import pytest

from redproof.report.page.diffs import highlighted

pytestmark = pytest.mark.fast


@pytest.mark.parametrize("suffix", ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "go"])
def test_each_language_is_highlighted_line_by_line(suffix):
    lines = ["/* the", " rate */", 'const rate = "low"', ""]
    tokens = highlighted(f"shop/rate.{suffix}", "\n".join(lines))
    assert ["".join(text for _, text in line) for line in tokens] == lines
    assert tokens[1] == [("comment", " rate */")]
    assert {("keyword", "const"), ("string", '"low"')} < set(tokens[2])
