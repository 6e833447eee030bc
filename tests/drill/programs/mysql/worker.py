"""Turns each row of an outbox into an invoice, in one transaction, with text statements.

After an error it should roll back and begin again. With RETRY=statement it repeats only the failed statement, which is
wrong after a deadlock. With RETRY=all it begins again without a rollback, which is wrong after a lock timeout.
"""

import os
import time
import uuid

import pymysql

RETRY = os.environ.get("RETRY")
database = pymysql.connect(host="db", user="app", password="secret", database="shop")


def run(sql: str, *values: object) -> tuple[tuple[str, ...], ...]:
    with database.cursor() as cursor:
        try:
            cursor.execute(sql, values)
        except pymysql.OperationalError:
            if RETRY != "statement":
                raise
            cursor.execute(sql, values)
        return cursor.fetchall()


while True:
    try:
        for row, note in run("SELECT id, note FROM outbox ORDER BY id LIMIT 1 FOR UPDATE"):
            run("INSERT INTO invoices (note) VALUES (_binary%s)", uuid.UUID(note).bytes)
            run("UPDATE totals SET billed = billed + 1")
            run("DELETE FROM outbox WHERE id = %s", row)
        database.commit()
    except pymysql.OperationalError:
        if RETRY != "all":
            database.rollback()
    time.sleep(0.5)
