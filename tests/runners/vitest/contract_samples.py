"""Vitest's samples for the scenarios of ../test_runner_contract.py."""

from support.node_projects import contract_samples

SAMPLES = contract_samples("vitest")
