"""Which commit messages claim a refactor."""

import pytest

from redproof.judge.check.commits import claims_refactor

pytestmark = pytest.mark.fast

CLAIMS = """
Simplify expired
Speed up expired (#12)
Clean up
Optimise harmonic centrality
cart: simplify totals
[cart] Refactor totals and discounts
♻️ Refactor backslash escapes
avoid quadratic child rescan in normalize (#5322)
Fix quadratic complexity in `join`
ENH: Simplifying _build_paths - 10% faster (#8844)
Use a deque, 3x faster
Make totals faster
Remove dead code
docs: fix typos in docstrings, and remove some unused code (#5294)
MNT: Use linalg.eigh to compute eigenvalues
MAINT,TST: Use a set
PERF: cache the rate
STY: black
CLN: totals
REF: split totals
refactor: add a helper
Simplify totals and fix typo
Simplify totals, add tests
Simplify fix_encoding and `fix`
Speed up totals|Fixes #12
Simplify totals|No behaviour change.
Simplify totals|This does not change behaviour.
Simplify totals|* fix lint
Simplify totals|- [ ] Bug fix <!-- breaking? -->
Merge pull request #7 from ann/fix|Speed up totals
Merge branch 'tidy' into 'main'|Simplify totals
"""
NO_CLAIMS = """
Change things
Simplify tests
docs: simplify the wording
Simplify expired and fix its boundary
Simplify totals, and handle empty carts
Simplify totals to allow negative prices
Simplify totals and fix test discovery
Handle empty comments and simplify
Round down and simplify
Refactor attempts and add NEVER_LOCKOUT flag
Clean up temporary files on exit
Add an optimizer
Optimizer keeps its state
cleanup() closes the file
Fail faster
fix: simplify totals
[BUG] Simplify totals
feat(cart): speed up totals
refactor!: totals
refactor: fix the boundary
MAINT: Deprecate matrix conversion
MAINT: Avoid Louvain infinite loops
MAINT: allow helpers to be lists
MNT: Raise clean error for small graphs
Revert "Simplify totals"
Simplify totals|Fixes #12
Simplify totals|This also fixes a crash.
Speed up totals|It now returns a tuple.
Speed up totals|This changes the behaviour for empty carts.
refactor: totals|BREAKING CHANGE: yes
Merge pull request #7 from ann/refactor
Merge pull request #7 from ann/refactor|Fix totals
"""


@pytest.mark.parametrize("message", CLAIMS.strip().splitlines())
def test_a_claim(message):
    assert claims_refactor(message.replace("|", "\n\n"))


@pytest.mark.parametrize("message", NO_CLAIMS.strip().splitlines())
def test_no_claim(message):
    assert not claims_refactor(message.replace("|", "\n\n"))


@pytest.mark.parametrize(
    ("message", "claims"), [("NFC move it", True), ("NFC move it, and fix a bug", False), ("Move\n\nNFC it", False)]
)
def test_a_projects_own_pattern(message, claims):
    assert claims_refactor(message, ["NFC "]) == claims
