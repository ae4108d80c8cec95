"""A project with a run, driven in this process where no terminal is needed: a command takes far longer to start."""

import os
from unittest import mock

import msgspec
from hypothesis import HealthCheck, settings

from redproof.model.progress import Progress
from redproof.workflows.check.command import CheckRequest, check
from redproof.workflows.runs import lifecycle
from redproof.workflows.runs import record_command as reporting

from support.parcels import BASE
from support.projects import Trace

ANVIL = "tests/test_weight.py::test_anvil"
ONE = "# Parcels\n\n## Acceptance criteria\n- AC-1: A parcel of 20 kg is heavy.\n"
TWO = ONE + "- AC-2: A negative weight is refused.\n"
# Hypothesis's deadline and its check of slow data would fail a test for the machine's load.
seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow])


class Run:
    def __init__(self, project, files=None, spec=ONE):
        self.project = project.commit(BASE | {"spec.md": spec} | (files or {}), tag="old")
        self.write = project.write
        self.call(lifecycle.start_run, "r", "spec.md", None)

    def call(self, workflow, *args, **options):
        with mock.patch.dict(os.environ, self.project.env, clear=True):
            return workflow(self.project.root, *args, **options)

    def record(self, test, *claims, criterion="AC-1", **options):
        links = [f"{criterion}={test}"] if criterion else []
        return [self.call(reporting.record, None, claim, [test], links, **options) for claim in claims][-1]

    def proof(self, test, **options):
        return self.record(test, "failed", "passed", **options)

    def test(self, *arguments, link=None, cwd=None):
        links = ("--ac", f"AC-1={link}") if link else ()
        return self.project.run("test", "--python", self.project.python, *links, "--", *arguments, cwd=cwd)

    def check(self, depth="static", **options):
        def run(root):
            flags = {"python": str(self.project.python), "repeat": 2, "jobs": 1}
            return check(CheckRequest(root, depth=depth, flags=flags, **{"run": "r"} | options), Progress())[0]

        return Trace(msgspec.to_builtins(self.call(run)))

    def tdd(self, test):
        return self.check().test(test)["tdd"]

    def status(self, **options):
        return self.check(**options)["criteria"][0]["status"]


def statuses(trace):
    return {criterion["id"]: criterion["status"] for criterion in trace["criteria"]}


def outcomes(trace, test):
    return [entry["outcome"] for entry in trace.test(test)["history"]]
