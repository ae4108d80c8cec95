"""Ending a process with everything that it started."""

import select
import signal
import subprocess
import sys

from redproof.system.process import kill_tree

STARTS_A_CHILD_IN_ANOTHER_GROUP = """
import subprocess, sys
subprocess.run([sys.executable, "-c", "import time; print(flush=True); time.sleep(60)"], start_new_session=True)
"""


def test_a_descendant_that_left_the_group_is_killed_too():
    command = [sys.executable, "-c", STARTS_A_CHILD_IN_ANOTHER_GROUP]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as leader:
        leader.stdout.readline()
        kill_tree(leader.pid, seconds_for_orphans=0.1)
        assert leader.wait(10) == -signal.SIGKILL
        closed, _, _ = select.select([leader.stdout], [], [], 10)  # the descendant held the pipe open
        assert closed and leader.stdout.read() == b""
