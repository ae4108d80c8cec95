"""`redproof mcp`, through the SDK's client."""

import fcntl
import json
import signal
import subprocess
import time

import anyio
import pytest
from mcp import Client, StdioServerParameters

from support.parcels import BASE, FIX, LIMIT, NEW_TESTS, UNTESTED_FIX, module
from support.processes import assert_none_left
from support.projects import COMMAND

SPEC = "# Weights\n\n## Acceptance criteria\n\n- `is_heavy` in post/weight.py counts 20 kg as heavy\n"
WAITS = module("""
    import fcntl, os, time

    def test_waits():
        lock = open(os.environ["MARKS"] + "/lock", "w")
        fcntl.flock(lock, fcntl.LOCK_SH)
        open(os.environ["MARKS"] + "/started", "w").close()
        time.sleep(300)
""")


def converse(project, conversation, *flags):
    arguments = [*COMMAND[1:], "mcp", "--python", str(project.python), *flags]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, cwd=project.root, env=project.env)

    async def main():
        async with Client(server) as client:
            with anyio.fail_after(300):
                await conversation(client)

    anyio.run(main)


async def ask(client, tool, on_progress=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=on_progress)
    answer = json.loads(result.content[0].text)
    assert answer == result.structured_content and answer["next"] and answer["folder"]
    assert len(result.content[0].text) < 5000
    assert result.is_error == ("error" in answer)
    return answer


def test_an_agent_works_an_issue_from_start_to_proof(project):
    project.commit(BASE | {"spec.md": SPEC}, tag="old")
    progress = []

    async def on_progress(step, _total, message):
        progress.append((step, message))

    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {"check", "prove", "issue", "run_start", "test", "record", "gate"} <= tools.keys()
        assert "approve" not in tools and "context" not in tools["check"].input_schema["properties"]
        assert (await ask(client, "issue", source="spec.md"))["files"][0] == "post/weight.py"
        assert "AC-1" in (await ask(client, "run_start", name="limit", spec="spec.md"))["answer"]
        project.write({"tests/test_weight.py": NEW_TESTS})
        red = await ask(client, "test", args=["-q", LIMIT], ac=[f"AC-1={LIMIT}"])
        assert red["exit"] == 1 and "AssertionError: LIMIT" in red["output"]
        project.commit(FIX, tag="new")
        assert "reported" in (await ask(client, "record", outcome="passed", tests=[LIMIT]))["answer"]
        assert (await ask(client, "gate", name="lint", command=["git", "diff", "--check"]))["exit"] == 0
        checked = await ask(client, "check", on_progress, run="limit", repeat=2, quick=True)
        assert (checked["verdict"], checked["criteria"]) == ("proven", ["AC-1: proven"])
        assert checked["witnesses"][0].startswith(LIMIT)
        proof = await ask(client, "prove", before="old", after="new", test=LIMIT, expect="LIMIT", repeat=2)
        assert proof["result"] == "supported"
        assert LIMIT in (await ask(client, "run_show"))["answer"]
        assert "Finished" in (await ask(client, "run_finish"))["answer"]
        assert (await ask(client, "check", range="--static"))["error"] == "unknown_ref"

    converse(project, conversation)
    steps = [step for step, _ in progress]
    assert steps == sorted(set(steps)) and len({message for _, message in progress}) > 1


def test_a_cancelled_call_leaves_nothing_running_and_the_server_goes_on(project):
    before = project.change(BASE, UNTESTED_FIX | {"tests/test_waits.py": WAITS}).state()

    async def conversation(client):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(client.call_tool, "check", {"range": "old..new", "timeout": 600})
            while not (project.marks / "started").exists():
                await anyio.sleep(0.05)
            tasks.cancel_scope.cancel()
        with open(project.marks / "lock") as lock:
            await anyio.to_thread.run_sync(fcntl.flock, lock, fcntl.LOCK_EX, abandon_on_cancel=True)
        static = await ask(client, "check", range="old..new", static=True)
        assert static["verdict"] == "unchecked" and "No test was run" in static["next"]

    converse(project, conversation)
    assert project.state() == before


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["SIGTERM", "SIGKILL"])
def test_a_call_ends_with_its_server(project, number):
    project.change(BASE, UNTESTED_FIX | {"tests/test_waits.py": WAITS})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    call = {"name": "check", "arguments": {"range": "old..new", "timeout": 600}}
    with project.start("mcp", "--python", project.python, stdin=subprocess.PIPE) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params=call)
        while not (project.marks / "started").exists():
            assert server.poll() is None
            time.sleep(0.05)
        server.send_signal(number)
        assert server.wait(120) == -number
    assert_none_left(project)
    assert list(project.temporary.iterdir()) == []


def test_arguments_as_a_model_may_write_them(project):
    project.change(BASE, FIX)

    async def conversation(client):
        wrong = await ask(client, "check", base="old")
        assert "'base'" in wrong["message"] and "range" in wrong["next"]
        assert (await ask(client, "check", range="old..new", static=True, spec="", run=""))["verdict"] == "unchecked"
        claim = {"before": "older", "after": "new", "test": LIMIT, "expect": "LIMIT", "plugins": "project"}
        assert (await ask(client, "prove", **claim))["error"] == "unknown_ref"

        linked = project.home / "linked"
        project.git("worktree", "add", "-q", "--detach", linked, "old")
        (linked / "post/weight.py").write_text(UNTESTED_FIX["post/weight.py"])
        at_home = await ask(client, "check", static=True)
        assert (at_home["folder"], at_home["other_worktrees"]) == (str(project.root), [str(linked)])
        moved = await ask(client, "check", quick=True, folder="../linked")
        assert (moved["folder"], moved["verdict"]) == (str(linked), "unproven") and "refactor" not in str(moved)
        project.git("init", "-q", "nested")
        for folder in ("nested", "missing", str(project.marks), "\0"):
            assert (await ask(client, "run_list", folder=folder))["error"] == "bad_folder"

    converse(project, conversation)
    assert list(project.temporary.iterdir()) == []


def test_a_sandboxed_server_runs_nothing_outside(project):
    project.commit(BASE)

    async def conversation(client):
        assert (await ask(client, "test"))["error"] == "no_sandbox"
        assert (await ask(client, "gate", name="x", command=["touch", "ran"]))["error"] == "no_sandbox"

    converse(project, conversation, "--sandbox")
    assert not (project.root / "ran").exists()
