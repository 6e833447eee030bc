"""Writes an invoice for each insert in the log. With EARLY set, it confirms a position before it has done so."""

import os
from typing import Any

import psycopg2
from psycopg2.extras import LogicalReplicationConnection

database = psycopg2.connect("")
database.autocommit = True
log: Any = psycopg2.connect("", connection_factory=LogicalReplicationConnection).cursor()
notes: list[str] = []


def write_invoices() -> None:
    while notes:
        database.cursor().execute("INSERT INTO invoices VALUES (%s) ON CONFLICT DO NOTHING", [notes.pop(0)])


def take(message: Any) -> None:
    if message.payload.startswith(b"I"):
        notes.append(message.payload[-36:].decode())
    elif message.payload.startswith(b"C"):
        if "EARLY" not in os.environ:
            write_invoices()
        log.send_feedback(flush_lsn=message.data_start, force=True)
        write_invoices()


log.start_replication("billing", options={"proto_version": "1", "publication_names": "events"})
log.consume_stream(take)
