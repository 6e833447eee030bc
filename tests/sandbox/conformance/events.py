"""Waits in many ways at once, and prints each wait's name when it ends. The argument is the unit of time in seconds."""

import asyncio
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Callable

import psycopg2

unit = float(sys.argv[1])
began = time.monotonic(), time.time()


def report(name: str) -> None:
    """Prints the name, and the time on both clocks in whole units."""
    os.write(1, f"{name} {(time.monotonic() - began[0]) // unit:.0f} {(time.time() - began[1]) // unit:.0f}\n".encode())


def socket_timeout(length: float) -> None:
    near, _far = socket.socketpair()
    near.settimeout(length)
    with suppress(TimeoutError):
        near.recv(1)


def selection(length: float) -> None:
    near, _far = socket.socketpair()
    assert select.select([near], [], [], length) == ([], [], [])


def condition(length: float) -> None:
    with (never := threading.Condition()):
        assert not never.wait(length)


def busy(length: float) -> None:
    """Computes for 0.1 s of CPU time, during which the clock must not jump."""
    time.sleep(length)
    until = time.thread_time() + 0.1
    while time.thread_time() < until:
        pass


def statement_timeout(length: float) -> None:
    sql = psycopg2.connect(os.environ["DATABASE_URL"]).cursor()
    with suppress(psycopg2.OperationalError):
        sql.execute("SET statement_timeout = %s", [int(length * 1000)])
        sql.execute("SELECT pg_sleep(1e6)")


def database_time(length: float) -> None:
    sql = psycopg2.connect(os.environ["DATABASE_URL"]).cursor()
    sql.execute("SELECT pg_sleep(%s)", [length])
    sql.execute("SELECT extract(epoch FROM clock_timestamp()), extract(epoch FROM now())")
    now, start = sql.fetchall()[0]
    assert abs(float(now) - time.time()) < unit and float(now - start) >= length


def child(length: float) -> None:
    subprocess.run(["sleep", str(length)], check=True)


def event_loop(length: float) -> None:
    asyncio.run(asyncio.sleep(length))


def run(wait: Callable[[float], None], position: int) -> None:
    wait(position * unit)
    report(wait.__name__)


waits: list[Callable[[float], None]] = [time.sleep, socket_timeout, selection, condition, busy, statement_timeout,
                                        database_time, child, event_loop]
signal.signal(signal.SIGALRM, lambda *_: report("alarm"))
signal.setitimer(signal.ITIMER_REAL, (len(waits) + 1) * unit)
for position, wait in reversed(list(enumerate(waits, 1))):
    threading.Thread(target=run, args=[wait, position]).start()
signal.pause()
