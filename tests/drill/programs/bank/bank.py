"""A small bank: a gateway that retries, accounts in PostgreSQL, a counter behind plain TCP, and a test.

Every address is fixed, unless the variable USE_VARIABLES is set. With BUG set, the gateway sends no idempotency key.
"""

import os
import socket
import sys
import time
import uuid
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Callable
from urllib.request import Request, urlopen

import psycopg2


def setting(name: str, fixed: str) -> str:
    return os.environ[name] if "USE_VARIABLES" in os.environ else fixed


def serve(handle: Callable[[str | None], None]) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            handle(self.headers["Idempotency-Key"])
            self.send_response(204)
            self.end_headers()

    ThreadingHTTPServer(("", int(setting("PORT", "80"))), Handler).serve_forever()


def deposit(key: str | None) -> None:
    with closing(psycopg2.connect(setting("DB_URL", "postgresql://teller:open@localhost/bank"))) as database:
        database.autocommit = True
        database.cursor().execute("INSERT INTO deposits (key, amount) VALUES (%s, 10) ON CONFLICT DO NOTHING", [key])


def forward(_key: str | None) -> None:
    headers = {} if "BUG" in os.environ else {"Idempotency-Key": str(uuid.uuid4())}
    while True:
        with suppress(OSError):
            urlopen(Request(setting("ACCOUNTS_URL", "http://accounts") + "/deposits", b"", headers), timeout=20)
            break
        time.sleep(float(os.environ.get("RETRY_AFTER", 5)))
    with socket.create_connection((setting("TALLY_HOST", "tally"), int(setting("TALLY_PORT", "7000")))) as tally:
        tally.sendall(b"COUNT deposit\n")
        assert tally.recv(9) == b"1"


def tally() -> None:
    """Counts requests in a file. Every run must find the file as `setup` left it."""
    counts = Path(os.environ["DRILL_DATA_DIR"], "counts")
    server = socket.create_server(("", int(setting("PORT", "7000"))))
    while True:
        with suppress(OSError), server.accept()[0] as client:
            if client.recv(99):
                counts.write_text(str(int(counts.read_text()) + 1) if counts.exists() else "0")
                client.sendall(counts.read_bytes())


def setup() -> None:
    with socket.create_connection((setting("TALLY_HOST", "tally"), int(setting("TALLY_PORT", "7000")))) as server:
        server.sendall(b"START\n")
        server.recv(9)


def test() -> None:
    urlopen(Request(setting("GATEWAY_URL", "http://localhost:8000") + "/deposits", b""))


if sys.argv[1] in ("gateway", "accounts"):
    serve(forward if sys.argv[1] == "gateway" else deposit)
else:
    {"tally": tally, "setup": setup, "test": test}[sys.argv[1]]()
