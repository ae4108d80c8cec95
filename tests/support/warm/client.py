"""Stands in for a process that a warm server forks. Where no server fits, the process starts as usual.

It imports only modules that are built in, as its own start is the cost that remains.
"""

import _socket
import marshal
import os
import sys
import zlib

VARIABLE = "WARM_SERVERS"
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "TZ")  # by the interpreter, so a fork cannot take them on


def server_name(program, environment):
    settings = sorted(item for item in environment.items() if item[0].startswith(_READ_AT_START))
    return f"{program}-{zlib.crc32(repr(settings).encode()):x}"


def stand_in(program, arguments, descriptors):
    """Have a server run the program, and exit as it did. Returns only if there is no such server."""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.connect(os.path.join(os.environ[VARIABLE], server_name(program, os.environ)))
    except (KeyError, OSError):
        connection.close()
        return
    packed = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in descriptors)
    connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)])
    connection.sendall(marshal.dumps((arguments, dict(os.environ), os.getcwd(), descriptors)))
    for descriptor in descriptors:
        os.close(descriptor)
    code = int(connection.recv(16))
    if code < 0:
        os.kill(os.getpid(), -code)
    os._exit(code)


def stand_in_for_a_parent():
    """Called whenever the tests' shared interpreter starts. A parent is `python redproof_boot.py parent SOCKET`."""
    arguments = sys.orig_argv[1:]
    if len(arguments) == 3 and arguments[0].endswith("redproof_boot.py") and arguments[1] == "parent":
        stand_in("pytest", arguments, [0, 1, 2, int(arguments[2])])


if __name__ == "__main__":
    stand_in("redproof", ["redproof", *sys.argv[1:]], [0, 1, 2])
    os.execv(sys.executable, [sys.executable, "-m", "redproof", *sys.argv[1:]])
