"""Imports redproof or pytest when the first client comes, and forks for each client.

server.py redproof|pytest LISTENING_SOCKET
"""

import contextlib
import fcntl
import gc
import importlib
import marshal
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading

# What no plain command imports, or what is a script.
_LEFT_OUT = ("__main__", ".probe", ".web", ".mcp", ".cluster")


def import_redproof():
    import redproof

    for module in pkgutil.walk_packages(redproof.__path__, "redproof."):
        if not any(part in module.name for part in _LEFT_OUT):
            importlib.import_module(module.name)


def import_pytest():
    """What `probe/parent.py` imports, but for the probe itself."""
    from _pytest.config import default_plugins

    for name in ("pytest", *(f"_pytest.{plugin}" for plugin in default_plugins), "pdb", "tomllib", "unittest"):
        importlib.import_module(name)


def next_client(listener):
    if sys.stdin in select.select([listener, sys.stdin], [], [])[0]:
        os._exit(0)
    return listener.accept()[0]


def fork_for_each_client(listener, preload):
    """Returns only in a fork, with the connection to its client."""
    connection = next_client(listener)
    gc.disable()
    preload()
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while os.fork():
        connection.close()
        connection = next_client(listener)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    listener.close()
    return connection


def watch(pid, connection):
    """Send the client the process's exit code. If the client is killed first, so is the process's group."""

    def kill_on_hangup():
        with contextlib.suppress(OSError):
            connection.recv(1)
        for kill in (os.kill, os.killpg):
            with contextlib.suppress(OSError):
                kill(pid, signal.SIGKILL)

    threading.Thread(target=kill_on_hangup, daemon=True).start()
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(OSError):
        connection.sendall(str(code).encode())
    os._exit(0)


def take_descriptors(received, numbers):
    """Give the client's open files the numbers that they had there."""
    out_of_the_way = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, max(numbers) + 1) for descriptor in received]
    for descriptor in received:
        os.close(descriptor)
    for descriptor, number in zip(out_of_the_way, numbers, strict=True):
        os.dup2(descriptor, number)
        os.close(descriptor)
    for number, (name, mode) in enumerate([("stdin", "r"), ("stdout", "w"), ("stderr", "w")]):
        old = getattr(sys, name)
        buffering = 1 if name == "stderr" else -1
        new = open(number, mode, buffering, old.encoding, old.errors, "\n", closefd=False)  # noqa: SIM115
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)


def become_the_client(connection):
    """Returns only in the process that is to run the program."""
    received = socket.recv_fds(connection, 1, 8)[1]
    try:
        with connection.makefile("rb") as request:
            sys.argv, environment, folder, numbers = marshal.load(request)
    except (EOFError, OSError):  # it was killed while it waited
        os._exit(0)
    if pid := os.fork():
        for descriptor in received:
            os.close(descriptor)
        watch(pid, connection)
    connection.close()
    os.setsid()
    take_descriptors(received, numbers)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None


def main(program, descriptor):
    preload = import_redproof if program == "redproof" else import_pytest
    become_the_client(fork_for_each_client(socket.socket(fileno=int(descriptor)), preload))
    if program == "redproof":
        runpy.run_module("redproof", run_name="__main__")
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
