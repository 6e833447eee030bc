"""Runs a command on a system that seems to forbid some system calls, as a container does. For x86-64.

Usage: forbid.py ptrace,unshare COMMAND...
"""

import ctypes
import os
import struct
import sys

NUMBERS = {"ptrace": 101, "unshare": 272}
LOAD, SKIP_UNLESS_EQUAL, RETURN = 0x20, 0x15, 0x06
ALLOW, NOT_PERMITTED = 0x7FFF0000, 0x50001
SET_NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER = 38, 22, 2

steps = [(LOAD, 0, 0, 0)]
for name in sys.argv[1].split(","):
    steps += [(SKIP_UNLESS_EQUAL, 0, 1, NUMBERS[name]), (RETURN, 0, 0, NOT_PERMITTED)]
steps.append((RETURN, 0, 0, ALLOW))

code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
assert libc.prctl(SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0
assert libc.prctl(SET_SECCOMP, FILTER, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execvp(sys.argv[2], sys.argv[2:])
