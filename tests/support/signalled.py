"""Runs redproof, and signals it just before its Nth step: a moment that does not depend on the machine's speed.

signalled.py STEP SIGNAL kill|killpg ARGUMENTS...      With STEP 0, it reports the number of steps on stderr.
"""

import atexit
import itertools
import os
import runpy
import signal
import sys

STEPS = {"subprocess.Popen", "socket.sendmsg", "fcntl.flock", "os.mkdir", "os.rename", "shutil.rmtree"}
moment, number, kill = int(sys.argv.pop(1)), int(sys.argv.pop(1)), getattr(os, sys.argv.pop(1))
steps = itertools.count(1)


def on_event(event, _arguments):
    if event in STEPS and next(steps) == moment:
        kill(os.getpid(), number)


if not moment:
    atexit.register(lambda: print(next(steps) - 1, file=sys.stderr))
sys.dont_write_bytecode = True  # that would be steps too, in a first run only
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(on_event)
runpy.run_module("redproof", run_name="__main__")
