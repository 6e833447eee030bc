"""Publishes the outbox. A row is leased for a minute, so that several relays can run. On any error the relay exits."""

import json
import os
import sys
import time
import uuid

import psycopg2
from confluent_kafka import Producer

with open("config.json") as file:
    config = json.load(file)

database = psycopg2.connect(config["database"])
database.autocommit = True
sql = database.cursor()
producer = Producer({"bootstrap.servers": config["kafka"], "enable.idempotence": True})
errors: list[object] = []

while True:
    sql.execute("UPDATE outbox SET leased_until = now() + interval '60s' WHERE id = (SELECT id FROM outbox "
                "WHERE leased_until < now() ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) "
                "RETURNING id, event_id, order_id")
    leased = sql.fetchone()
    if not leased:
        time.sleep(1)
        continue
    row, event_id, order_id = leased
    if os.environ.get("BUG") == "fresh-event-id":
        event_id = str(uuid.uuid4())
    producer.produce("orders", json.dumps({"event_id": event_id, "order_id": order_id}),
                     on_delivery=lambda error, _: errors.append(error))
    producer.flush()
    if error := errors.pop():
        sys.exit(f"order {order_id} was not published: {error}")
    sql.execute("DELETE FROM outbox WHERE id = %s", [row])
