"""`redproof run` and `redproof session`."""

import re
from collections import Counter
from pathlib import Path

from msgspec.structs import asdict

from redproof.git.history import base_of_work, resolve
from redproof.git.object_store import keep_tree
from redproof.git.repository import Repository
from redproof.git.tree import working_tree
from redproof.judge.criteria.spec_versions import SpecVersions
from redproof.ledger.store import Ledger
from redproof.model.errors import RedproofError
from redproof.model.events import Entry, Event, Linked, RunFinished, RunStarted, SessionStarted, SpecRead
from redproof.model.runs import Receipt, RunDetails, RunList, RunRow
from redproof.workflows.runs.recorder import base_of, current_run, named_run, open_ledger, stored_spec
from redproof.workflows.runs.specs import read_spec, require_criteria
from redproof.workflows.workspace import working_in


def object_store(ledger: Ledger) -> Path:
    """The folder that keeps the trees at which sessions started."""
    return ledger.path.with_name("objects")


def require_name(name: str, what: str) -> None:
    if not name.strip() or not name.isprintable() or re.match(r"\s|-", name) or len(name) > 200:
        raise RedproofError("usage", f"{name[:40]!r} cannot be the name of a {what}", "Use a short line of text.")


def start_run(repo: Path, name: str, source: str, base: str | None) -> Receipt:
    """Start a run, with the spec that `source` names."""
    require_name(name, "run")
    with working_in(repo) as (repository, _, _, cleanup):
        ledger, tip = open_ledger(repository, cleanup), resolve(repository, "HEAD")
        spec = read_spec(source, working_tree(repository, tip)[0])
        require_criteria(spec)

        def require_new_name() -> None:
            if ledger.of_kind(RunStarted, name):
                hint = f"Choose another name, or add to that run with --run {name}."
                raise RedproofError("run_exists", f"there already is a run named {name!r}", hint)

        events: list[Event] = [RunStarted(base=_base_of_new_run(repository, base, tip)), spec]
        ledger.append(name, events, require_new_name)
        return Receipt(run=name, events=events)


def _base_of_new_run(repository: Repository, ref: str | None, tip: str) -> str:
    if ref is not None:
        return base_of_work(repository, tip, resolve(repository, ref, "--base"), ref)
    try:
        return base_of_work(repository, tip)
    except RedproofError:  # with no default branch to go by, the work starts here
        return tip


def _named_or_current(ledger: Ledger, name: str | None) -> Entry:
    if start := current_run(ledger) if name is None else named_run(ledger, name):
        return start
    hint = "Name one from `redproof run list`, or start one with `redproof run start NAME --spec SOURCE`."
    raise RedproofError("no_run", "there is no current run", hint)


def finish_run(repo: Path, name: str | None) -> Receipt:
    with working_in(repo) as (repository, _, _, cleanup):
        ledger = open_ledger(repository, cleanup)
        run = _named_or_current(ledger, name).run
        if ledger.of_kind(RunFinished, run):
            return Receipt(run=run, events=[], warnings=[f"Run {run} was finished already."])
        ledger.append(run, [RunFinished()])
        return Receipt(run=run, events=[RunFinished()])


def _run_row(ledger: Ledger, start: Entry, current: Entry | None) -> RunRow:
    spec, ends = stored_spec(ledger, start.run), ledger.of_kind(RunFinished, start.run)
    return RunRow(
        name=str(start.run),
        spec=spec.path or spec.source,
        base=base_of(start),
        started=start.at,
        finished=ends[0].at if ends else None,
        current=start == current,
        criteria=list(spec.criteria),
    )


def list_runs(repo: Path) -> RunList:
    with working_in(repo) as (repository, _, _, cleanup):
        ledger = open_ledger(repository, cleanup)
        current = current_run(ledger)
        return RunList(runs=[_run_row(ledger, start, current) for start in ledger.of_kind(RunStarted)])


def show_run(repo: Path, name: str | None) -> RunDetails:
    with working_in(repo) as (repository, _, _, cleanup):
        ledger = open_ledger(repository, cleanup)
        row = _run_row(ledger, _named_or_current(ledger, name), current_run(ledger))
        specs = ledger.of_kind(SpecRead, row.name)
        earlier = [(entry.seq, entry.event.criteria) for entry in specs if isinstance(entry.event, SpecRead)]
        versions = SpecVersions(earlier, row.criteria)
        links = {criterion.id: list(criterion.tests) for criterion in row.criteria}
        for seq, _, _, _, link in ledger.of_kind(Linked, row.name):
            if isinstance(link, Linked) and (criterion := versions.present_id(link.criterion, seq)):
                links[criterion] = list(dict.fromkeys([*links[criterion], link.test]))
        events = Counter(stored.kind for stored in ledger.rows() if stored.run == row.name)
        return RunDetails(**asdict(row), links=links, events=dict(events))


def start_session(repo: Path, name: str) -> Receipt:
    """Remember the working tree under a name. Starting a session again moves it to the present."""
    require_name(name, "session")
    with working_in(repo) as (repository, _, _, cleanup):
        ledger = open_ledger(repository, cleanup)
        ledger.of_kind(SessionStarted, only_last=True)  # fails on a damaged ledger, before files are stored
        tree, _ = working_tree(repository, resolve(repository, "HEAD"))
        keep_tree(tree, object_store(ledger))
        event = SessionStarted(name=name, tree=tree.oid, commit=tree.commit)
        ledger.append(None, [event])
        return Receipt(run=None, events=[event])
