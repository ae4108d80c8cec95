"""What a request is about: its two trees, their settings, and its part of the ledger."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from redproof.project.tree_pair import TreePair
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.revisions import Revisions, find_revisions, settings_for
from redproof.workflows.projects.find import notes_on_projects
from redproof.workflows.projects.split import Split
from redproof.workflows.toolchain import use_project_toolchain
from redproof.workflows.workspace import Workspace

if TYPE_CHECKING:
    from redproof.ledger.store import Ledger
    from redproof.workflows.runs.scope import Scope


@dataclass(frozen=True)
class Subject:
    """`ledger` and `scope` are None unless the request names a spec, a link, a run or a session."""

    revisions: Revisions
    trees: TreePair
    split: Split  # the same trees, by project
    notes: list[str]  # on the range and the settings
    ledger: "Ledger | None" = None
    scope: "Scope | None" = None


def find_subject(request: CheckRequest, workspace: Workspace) -> Subject:
    repository, ledger, scope = workspace.repository, None, None
    if request.needs_the_ledger:  # a plain check need not pay for these imports
        from redproof.workflows.runs.recorder import open_ledger
        from redproof.workflows.runs.scope import find_scope

        ledger = open_ledger(repository, workspace.cleanup)
        scope = find_scope(repository, ledger, request.run, request.session, request.range, request.staged)
    revisions = scope.revisions if scope else find_revisions(repository, request.range, request.staged)
    settings, notes = settings_for(revisions.base, revisions.head, request.flags)
    notes += filter(None, (revisions.note, request.waivers_refused))
    use_project_toolchain(repository.root, settings)
    notes += notes_on_projects(revisions.base, revisions.head, settings)
    trees = TreePair(revisions.base, revisions.head, settings)
    return Subject(revisions, trees, Split(trees, workspace.cache), notes, ledger, scope)
