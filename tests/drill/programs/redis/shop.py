"""A relay and a consumer on Redis. QUEUE chooses how messages travel: by a "stream", a "list" or a "channel"."""

import os
import sys
import time
from typing import Any, Iterator

import psycopg2
import redis

QUEUE = os.environ.get("QUEUE", "stream")
broker: Any = redis.Redis.from_url(os.environ["REDIS_URL"], decode_responses=True, socket_timeout=6)
database = psycopg2.connect("")
database.autocommit = True
cursor = database.cursor()


def relay() -> None:
    while True:
        cursor.execute("SELECT id, note FROM outbox ORDER BY id")
        for row, note in cursor.fetchall():
            if QUEUE == "stream":
                broker.pipeline().incr("sent").xadd("orders", {"note": note}).execute()
            elif QUEUE == "list":
                broker.register_script("return redis.call('LPUSH', KEYS[1], ARGV[1])")(["orders"], [note])
            else:
                broker.publish("orders", note)
            cursor.execute("DELETE FROM outbox WHERE id = %s", [row])
        time.sleep(1)


def from_stream() -> Iterator[str]:
    if not broker.exists("orders") or not broker.xinfo_groups("orders"):
        broker.xgroup_create("orders", "billing", "0", mkstream=True)
    while True:
        claimed = [] if "NO_CLAIM" in os.environ else broker.xautoclaim("orders", "billing", "me", 10_000)[1]
        read = broker.xreadgroup("billing", "me", {"orders": ">"}, block=5000)
        for entry, fields in claimed + (read[0][1] if read else []):
            yield fields["note"]
            broker.xack("orders", "billing", entry)


def from_list() -> Iterator[str]:
    while True:
        if popped := broker.brpop("orders", 5):
            yield popped[1]


def from_channel() -> Iterator[str]:
    subscription = broker.pubsub(ignore_subscribe_messages=True)
    subscription.subscribe("orders")
    while True:
        if message := subscription.get_message(timeout=5):
            yield message["data"]


if sys.argv[1] == "relay":
    relay()
for received in {"stream": from_stream, "list": from_list, "channel": from_channel}[QUEUE]():
    cursor.execute("INSERT INTO invoices VALUES (%s) ON CONFLICT DO NOTHING", [received])
