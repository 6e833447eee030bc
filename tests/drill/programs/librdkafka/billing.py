"""A relay or a consumer, on librdkafka. With BUG set, the consumer commits first. On any error a program exits."""

import os
import sys
import time

import psycopg2
from confluent_kafka import Consumer, Producer

database = psycopg2.connect(os.environ["DATABASE_URL"])
sql = database.cursor()
kafka = {"bootstrap.servers": os.environ["KAFKA_BROKERS"], "reconnect.backoff.max.ms": 500}


def relay() -> None:
    producer = Producer(kafka | {"compression.type": os.environ.get("CODEC", "none")})
    producer.list_topics("orders")
    reports: list[object] = []
    while True:
        sql.execute("SELECT id, customer, note FROM outbox ORDER BY id LIMIT 1")
        for row, customer, note in sql.fetchall():
            # Repeated, so that compressing it pays, and the token is nowhere to be seen as it is.
            producer.produce("orders", " ".join([note[:8]] * 50 + [note]), customer,
                             on_delivery=lambda error, _: reports.append(error))
            producer.flush()
            if reports.pop() is not None:
                sys.exit("not stored")
            sql.execute("DELETE FROM outbox WHERE id = %s", [row])
        database.commit()
        time.sleep(0.05)


def consume() -> None:
    consumer = Consumer(kafka | {"group.id": "billing", "auto.offset.reset": "earliest", "enable.auto.commit": False,
                                 "session.timeout.ms": 1500, "heartbeat.interval.ms": 300})
    consumer.subscribe(["orders"])
    while True:
        record = consumer.poll(1)
        if record is None or record.error():
            continue
        if "BUG" in os.environ:
            consumer.commit(record, asynchronous=False)
        note = record.value().decode().split()[-1]
        sql.execute("INSERT INTO inbox VALUES (%s) ON CONFLICT DO NOTHING", [note])
        if sql.rowcount == 1:
            sql.execute("INSERT INTO invoices VALUES (%s)", [note])
        database.commit()
        consumer.commit(record, asynchronous=False)


{"relay": relay, "consumer": consume}[sys.argv[1]]()
