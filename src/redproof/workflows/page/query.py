"""What to prove, as a URL says it, and what can be chosen."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from redproof.git.history import base_of_work, resolve
from redproof.git.object_store import holds
from redproof.git.repository import Repository, split_records
from redproof.git.tree import working_tree
from redproof.model.errors import RedproofError
from redproof.model.events import RunStarted, SessionStarted
from redproof.model.page import TargetChoice, TargetChoices
from redproof.storage.cache import digest
from redproof.storage.observations import ObservationStore
from redproof.workflows.check.command import CheckRequest
from redproof.workflows.runs.recorder import base_of, current_run, named_run, open_ledger, stored_spec
from redproof.workflows.workspace import working_in

QUERY_KEYS = ("live", "run", "session", "base", "head")
_VALID_KEY_SETS = ({"live"}, {"run"}, {"session"}, {"base"}, {"base", "head"})
_QUERY_HINT = "Give one of live=1, run=NAME, session=NAME, or base=REF with an optional head=REF."
_REF_HINT = "Name a branch, a tag or a commit."
_RECENT_COMMITS = 15


@dataclass(frozen=True)
class Site:
    """A repository, and the flags of `redproof ui` that hold for all its targets."""

    repo: str
    python: str | None = None
    build: str | None = None
    sandbox: bool | None = None
    spec: str | None = None  # a file


@dataclass(frozen=True)
class Query:
    """What to prove: a run, a session or a range. With no field set, it is the working tree (`live=1`)."""

    run: str | None = None
    session: str | None = None
    base: str | None = None
    head: str | None = None

    @classmethod
    def parse(cls, parameters: Mapping[str, str]) -> "Query":
        if set(parameters) not in _VALID_KEY_SETS or parameters.get("live", "1") != "1":
            raise RedproofError("bad_query", "the query does not name exactly one thing to prove", _QUERY_HINT)
        for key, value in parameters.items():
            is_ref = key in ("base", "head")
            if not value or not value.isprintable() or len(value) > 1000 or (is_ref and value.startswith("-")):
                if is_ref:
                    raise RedproofError("bad_query", f"{value[:40]!r} cannot be the {key}", _REF_HINT)
                raise RedproofError("bad_query", f"{value[:40]!r} cannot be a name", _QUERY_HINT)
        return cls(**{key: value for key, value in parameters.items() if key != "live"})

    def __str__(self) -> str:
        return urlencode({key: value for key, value in vars(self).items() if value} or {"live": 1})

    def request(self, repository: Repository, site: Site) -> CheckRequest:
        """The check that answers this query. Refs become shas here, so that none of their text is read as a range."""
        shas = [resolve(repository, ref) for ref in (self.base, self.head) if ref]
        return CheckRequest(
            repository.root,
            "..".join(shas) or None,
            flags={"python": site.python, "build": site.build, "sandbox": site.sandbox},
            spec=None if self.run else site.spec,
            run=self.run,
            session=self.session,
        )


def fingerprint(site: Site, query: Query) -> str:
    """A digest that changes whenever the query's trace could. It costs far less than the trace."""
    with working_in(Path(site.repo)) as (repository, _, _, cleanup):
        request = query.request(repository, site)
        parts = [str(request.range), str(ObservationStore(repository.common_dir).newest_first())]
        spec = None if query.run else site.spec
        if not query.head:
            tip = resolve(repository, "HEAD")
            tree, untracked = working_tree(repository, tip)
            parts += [tip, tree.oid, *sorted(untracked)]
            if query == Query():
                parts.append(base_of_work(repository, tip))
        if query.run or query.session:
            ledger = open_ledger(repository, cleanup)
            parts.append(ledger.last_hash())
            if query.run:
                spec = stored_spec(ledger, named_run(ledger, query.run).run).path
        if spec and (repository.root / spec).is_file():  # it may be ignored, or lie outside the repository
            parts.append(digest((repository.root / spec).read_bytes()))
        return digest(*parts)


def target_choices(repo: Path, sample: bool) -> TargetChoices:
    """The page's picker: the current run, the working tree, other runs, sessions, then recent commits."""
    with working_in(repo) as (repository, _, _, cleanup):
        ledger = open_ledger(repository, cleanup)
        current = current_run(ledger)
        starts = [start for start in reversed(ledger.of_kind(RunStarted)) if holds(repository, base_of(start))]
        runs = {start.seq: TargetChoice("run", f"Run {start.run}", str(Query(run=start.run))) for start in starts}
        first = [runs.pop(current.seq)] if current and current.seq in runs else []
        events = (entry.event for entry in reversed(ledger.of_kind(SessionStarted)))
        names = dict.fromkeys(event.name for event in events if isinstance(event, SessionStarted))
        sessions = [TargetChoice("session", f"Session {name}", str(Query(session=name))) for name in names]
        targets = [*first, _working_tree(repository), *runs.values(), *sessions, *_commits(repository)]
        return TargetChoices(targets=targets, repository=repository.root.name, sample=sample)


def _working_tree(repository: Repository) -> TargetChoice:
    try:
        base_of_work(repository, resolve(repository, "HEAD"))
    except RedproofError:  # with no default branch to go by, the work starts at HEAD
        return TargetChoice("live", "Working tree", str(Query(base="HEAD")))
    return TargetChoice("live", "Working tree", str(Query()))


def _commits(repository: Repository) -> Iterator[TargetChoice]:
    """The latest commits, each as the range from its first parent. A root commit is left out."""
    options = ("-z", "--first-parent", "--encoding=UTF-8", f"-n{_RECENT_COMMITS}", "--format=%H%n%P%n%s")
    for record in split_records(repository.run("log", *options, "HEAD", "--", allow=(0, 128))):
        sha, parents, subject = record.split("\n", 2)
        if parents:
            yield TargetChoice("range", f"{sha[:8]} {subject[:72]}", str(Query(base=parents[:12], head=sha[:12])))
