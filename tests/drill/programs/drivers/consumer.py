"""The consumer of drill.toml, on the driver that its argument names: psycopg2, psycopg or asyncpg."""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext

import pika

URL = os.environ["DATABASE_URL"]
MODE = os.environ["MODE"]
TRANSACTIONS = [each.split(";") for each in os.environ["TRANSACTIONS"].split("|")]

# Runs some statements in one transaction, with a message for $1.
Transact = Callable[[list[str], str], None]


def on_psycopg2() -> Transact:
    import psycopg2
    database = psycopg2.connect(URL)
    sql = database.cursor()
    texts = {each: each.replace("$1", "%(id)s") for statements in TRANSACTIONS for each in statements}
    if MODE == "prepared":
        with database:
            for number, each in enumerate(texts):
                sql.execute(f"PREPARE step{number} (text) AS {each}")
                texts[each] = f"EXECUTE step{number} (%(id)s)"

    def transact(statements: list[str], message: str) -> None:
        sent = [texts[each] for each in statements]
        with database:
            for each in [";".join(sent)] if MODE == "pipeline" else sent:
                sql.execute(each, {"id": message})
    return transact


def on_psycopg() -> Transact:
    import psycopg
    database = psycopg.connect(URL, autocommit=True)

    def transact(statements: list[str], message: str) -> None:
        with database.pipeline() if MODE == "pipeline" else nullcontext(), database.transaction():
            for each in statements:
                database.execute(each.replace("$1", "%s").encode(), [message], prepare=MODE == "prepared")
    return transact


def on_asyncpg() -> Transact:
    import asyncpg
    loop = asyncio.new_event_loop()
    database = loop.run_until_complete(asyncpg.connect(URL, statement_cache_size=0 if MODE == "plain" else 100))

    async def transact(statements: list[str], message: str) -> None:
        async with database.transaction():
            for each in statements:
                await (database.executemany(each, [[message]]) if MODE == "pipeline" else database.fetch(each, message))
    return lambda statements, message: loop.run_until_complete(transact(statements, message))


transact = {"psycopg2": on_psycopg2, "psycopg": on_psycopg, "asyncpg": on_asyncpg}[sys.argv[1]]()
channel = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])).channel()
channel.queue_declare("billing", durable=True)
channel.basic_qos(prefetch_count=1)
for delivery, _, body in channel.consume("billing"):
    try:
        for statements in TRANSACTIONS:
            transact(statements, body.decode())
    except Exception:
        if os.environ["ON_ERROR"] == "exit":
            raise
    channel.basic_ack(delivery.delivery_tag)
