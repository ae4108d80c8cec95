"""The sessions of one check: how each is set up in its snapshot."""

import dataclasses
import glob
import json
import os
import threading
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from redproof.execute.commands.launcher import Command, Launcher
from redproof.execute.commands.workers import LaunchingSessions
from redproof.interfaces.runner import Job, SessionResult
from redproof.interfaces.side import Side
from redproof.languages.javascript.difference import runs_alike
from redproof.languages.javascript.grammar import GRAMMAR
from redproof.languages.javascript.layout import JavaScriptLayout
from redproof.languages.javascript.packages import SUFFIXES, packages_of
from redproof.languages.javascript.test_script import TestCommand
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.observation import SideName
from redproof.project.paths import ancestors
from redproof.project.tree_pair import TreePair
from redproof.runners.node.attempts import AttemptMaker
from redproof.runners.node.failures import FailureReader
from redproof.runners.node.host import Host
from redproof.runners.node.installation import Installation, find_installation
from redproof.runners.node.node_modules import NODE_MODULES, NodeModules
from redproof.runners.node.origins import ModuleOrigins
from redproof.runners.node.residents import Resident, Residents
from redproof.runners.node.session import Session, SessionSetUp
from redproof.runners.node.tracing import ProbeTracer, is_traced

PROBE = Path(__file__).resolve().with_name("probe.cjs")

# On these sides the tests and the product were not written for each other, so their types need not fit.
_MIXED_SIDES = (SideName.OLD, SideName.OLD_TESTS, SideName.OLD_TESTS_RESTORED)


class NodeSessions(LaunchingSessions):
    def __init__(
        self, launcher: Launcher, trees: TreePair, on_result: Callable[[str], None], host_script: Path, scratch: Path
    ) -> None:
        super().__init__(launcher, trees, on_result)
        self.installation: Installation = find_installation(trees.head, trees.project)
        self._host_script = host_script
        self._modules = NodeModules(trees, scratch)
        self._layout = JavaScriptLayout(trees)
        self._residents = Residents(scratch)
        self._lock, self._running, self._started = threading.Lock(), 0, 0

    def run(self, job: Job, root: Path) -> SessionResult:
        with self._lock:
            had_company, self._running, self._started = self._running > 0, self._running + 1, self._started + 1
            number = self._started
        try:
            result = self._run(job, root.resolve())
        finally:
            with self._lock:
                had_company, self._running = had_company or self._started > number, self._running - 1
        attempts = (*result.attempts.values(), *result.uncollected.values())
        messages = (failure.message for attempt in attempts for failure in attempt.failures)
        result.met_port_conflict = had_company and any("EADDRINUSE" in message for message in messages)
        return result

    def build(self, command: str, root: Path, private: Path) -> str | None:
        stand_ins = self._modules.lend_to(root)
        links = [root / folder / NODE_MODULES for folder in self._modules.installed]
        try:
            variables = {"PATH": self._search_path(root)}
            like = Command((), root, root, variables, readable=self._dependencies, writable=[stand_ins])
            return self.launcher.build(command, root, private, like)
        finally:
            for link in filter(Path.is_symlink, links):  # they are no part of what the build made
                link.unlink()

    def close(self) -> None:
        self._residents.close()

    def _run(self, job: Job, root: Path) -> SessionResult:
        tracer = ProbeTracer(root, job.side, self._sources, self._other_files)
        if is_traced(job.side, job.number):
            tracer.start()
        session = self._session(job, root, tracer, self.on_result)
        result = session.run()
        if tracer.is_on and job.side.name is SideName.NEW and result.attempts:
            self._residents.learn(tracer.originals, session.results.may_keep_code)
        if doubtful := [case for case in result.cases or () if case.id in session.results.saw_probes]:
            tracer.stop()  # they read the instrumented text, so they get another try on the real one
            again = dataclasses.replace(job, cases=doubtful, suite=None, until=(), on_pass=None)
            for test_id, attempt in self._session(again, root, tracer, lambda _: None).run().attempts.items():
                traced = result.attempts.get(test_id, attempt)
                result.attempts[test_id] = replace(attempt, footprint=traced.footprint, at_import=traced.at_import)
        return result

    def _session(self, job: Job, root: Path, tracer: ProbeTracer, on_result: Callable[[str], None]) -> Session:
        side, resident = job.side, self._residents.of(job.side, root)
        origins = ModuleOrigins(self.trees, [*self._altered_sources, *self._other_files], side, root)
        command = self._test_command(side)
        options: dict[str, object] = {
            "arguments": self._expanded(command, root),
            "watched": "|".join([*tracer.watched, *origins.watched]) or "^$",
            "root": str(root),
            "checkout": str(self.trees.head.repository.root.resolve()),
            "cache": str(resident.cache),
            "is_traced": tracer.is_on,
            "changed_sources": self._sources,
            "checks_types": side.name not in _MIXED_SIDES and not side.name.startswith("stubs"),
        }
        start_host = partial(self._host, resident, root, self._modules.lend_to(root))
        timeout = job.timeout or self.trees.settings.timeout
        set_up = SessionSetUp(root, timeout, start_host, options, partial(self._is_own_file, side))
        return Session(set_up, AttemptMaker(job, tracer, origins, FailureReader(root, tracer.originals)), on_result)

    def _host(self, resident: Resident, root: Path, stand_ins: Path) -> Host:
        if resident.host and resident.host.is_running:
            resident.host.clean()
        else:
            command = partial(self._command, resident.side, root, [stand_ins, resident.cache])
            resident.host = Host(self.launcher, command)
        return resident.host

    def _command(self, side: Side, root: Path, writable: list[Path], folder: Path) -> Command:
        command, installation, inherited = self._test_command(side), self.installation, self.launcher.environment
        variables = command.variables_in(inherited)
        node_options = variables.get("NODE_OPTIONS", inherited.get("NODE_OPTIONS", ""))
        variables |= {
            "NODE_OPTIONS": f"--require {json.dumps(str(PROBE), ensure_ascii=False)} {node_options}",
            "REDPROOF_FOLDER": str(folder),
            "PATH": self._search_path(root),
        }
        # pnpm's launchers add the folder in which it puts every package, for those that do not declare all they use.
        hoisted = [modules / ".pnpm" / NODE_MODULES for modules in self._modules.installed.values()]
        module_path = [variables.get("NODE_PATH", inherited.get("NODE_PATH")), *filter(Path.is_dir, hoisted)]
        if any(module_path):
            variables["NODE_PATH"] = os.pathsep.join(str(place) for place in module_path if place)
        return Command(
            [installation.node, *command.node_options, self._host_script, installation.package],
            root,
            root / self.trees.project.root if (root / self.trees.project.root).is_dir() else root,
            variables,
            readable=[*self._dependencies, PROBE.parent, self._host_script.parent, *side.built_in],
            writable=writable,
        )

    @property
    def _dependencies(self) -> list[Path]:
        """What a sandbox must be able to read."""
        if not self.trees.settings.sandbox:
            return []
        node = self.installation.node
        return [*self._modules.real_folders, node, node.resolve().parent.parent / "lib"]

    def _search_path(self, root: Path) -> str:
        folders = ancestors(f"{self.trees.project.root}/package.json".lstrip("/"))
        programs = [str(root / folder / NODE_MODULES / ".bin") for folder in folders]
        return os.pathsep.join([*programs, self.launcher.environment.get("PATH", os.defpath)])

    def _test_command(self, side: Side) -> TestCommand:
        project = self.trees.project
        package = packages_of(side.tests_from).by_folder.get(project.root)
        return (package and package.test_command(project.runner)) or TestCommand(project.runner)

    def _expanded(self, command: TestCommand, root: Path) -> list[str]:
        """The script's arguments, with those patterns replaced that a shell would replace."""
        folder, arguments = root / self.trees.project.root, []
        for previous, argument in zip(("", *command.arguments), command.arguments, strict=False):
            is_a_pattern = "*" in argument and "**" not in argument and not previous.startswith("-")
            arguments += (is_a_pattern and sorted(glob.glob(argument, root_dir=folder))) or [argument]
        return arguments

    def _is_own_file(self, side: Side, path: str) -> bool:
        """A package with a runner of its own runs its tests itself."""
        return path in side.files and not self._layout.is_of_an_inner_project(path)

    @cached_property
    def _product_paths(self) -> list[str]:
        return [path for path in self.trees.changed_paths if not self._layout.is_test_side(path)]

    @cached_property
    def _sources(self) -> list[str]:
        return [path for path in self._product_paths if path.endswith(SUFFIXES)]

    @cached_property
    def _altered_sources(self) -> list[str]:
        """Those with more than other comments and types. For the rest, any build or copy is as good as the source."""
        trees = SourceTrees(GRAMMAR, self._layout)
        return [path for path in self._sources if not runs_alike(trees, path)]

    @cached_property
    def _other_files(self) -> list[str]:
        """Module loaders open every package.json, so that shows nothing."""
        return [path for path in self._product_paths if not path.endswith((*SUFFIXES, "package.json"))]
