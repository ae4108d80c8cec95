"""ProofBench: fixtures run through the code of `redproof issue`, with their files given instead of read."""

from pathlib import Path

import msgspec

import redproof
from redproof.issue.memory import GivenFiles
from redproof.judge.issue.expectations import compare
from redproof.model.bench import BenchResult, Fixture, FixtureResult
from redproof.model.errors import RedproofError
from redproof.system.text import read_text
from redproof.workflows.issue.assess import assess


def run_bench(place: Path | None = None) -> BenchResult:
    """Run the fixtures in a folder, or one fixture. By default, run those that come with redproof."""
    place = place or _bundled_fixtures()
    paths = [place] if place.is_file() else sorted(place.glob("*.json"))
    if not paths:
        raise RedproofError("no_fixtures", f"{place} holds no fixtures", "Name a folder of NN-name.json files.")
    results = [_run(path.stem, _load(path)) for path in paths]
    passed = sum(result.passed for result in results)
    return BenchResult(passed=passed, failed=len(results) - passed, fixtures=results)


def _bundled_fixtures() -> Path:
    """The folder of redproof's own fixtures: inside the package in a wheel, at the root of a source checkout."""
    package = Path(redproof.__file__).parent
    return package / "proofbench" if (package / "proofbench").is_dir() else package.parent.parent / "eval/fixtures"


def _load(path: Path) -> Fixture:
    try:
        return msgspec.json.decode(read_text(str(path), "the fixture"), type=Fixture)
    except msgspec.DecodeError as error:
        hint = (
            "A fixture has the fields invariant, issue, files and expected, and may have contents, truncated and draft."
        )
        raise RedproofError("bad_fixture", f"{path} is not a fixture: {error}", hint) from None


def _run(name: str, fixture: Fixture) -> FixtureResult:
    gaps = ["the list of files was truncated"] if fixture.truncated else []
    report = assess(fixture.issue, GivenFiles("the fixture", fixture.files, fixture.contents, gaps), fixture.draft)
    comparisons = compare(fixture, report)
    return FixtureResult(name, fixture.invariant, all(row.matches for row in comparisons), comparisons)
