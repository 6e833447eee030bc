"""Pays for each order from the customer's account, awards loyalty points, and tells the shop the result."""

import json
import os
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any

import psycopg2
from confluent_kafka import Consumer, KafkaException, TopicPartition

with open("config.json") as file:
    config = json.load(file)
bug = os.environ.get("BUG")


def call(service: str, method: str, path: str, body: object = None, headers: dict[str, str] | None = None) -> Any:
    for pause in [1, 2, 4]:
        try:
            with closing(HTTPConnection(config[service], timeout=10)) as connection:
                connection.request(method, path, json.dumps(body) if body else None, headers or {})
                reply = connection.getresponse()
                if reply.status < 300:
                    return json.load(reply)
        except (OSError, HTTPException) as error:
            print(f"{method} {path}: {error!r}", flush=True)
        time.sleep(pause)
    raise ConnectionError(f"{service} does not answer")


def pay(event: dict[str, Any], order: dict[str, Any]) -> str:
    """Moves the money, unless this event has been seen before. Returns "paid" or "declined"."""
    with closing(psycopg2.connect(config["database"])) as database:
        sql = database.cursor()
        sql.execute("INSERT INTO payments SELECT %s, %s, CASE WHEN balance >= %s THEN 'paid' ELSE 'declined' END "
                    "FROM accounts WHERE id = %s FOR UPDATE ON CONFLICT DO NOTHING RETURNING status",
                    [event["event_id"], event["order_id"], order["amount"], order["customer"]])
        if sql.rowcount == 0:
            sql.execute("SELECT status FROM payments WHERE event_id = %s", [event["event_id"]])
            return str(sql.fetchall()[0][0])
        status = str(sql.fetchall()[0][0])
        if status == "paid":
            sql.execute("UPDATE accounts SET balance = balance - %s WHERE id = %s",
                        [order["amount"], order["customer"]])
            if bug == "two-transactions":
                database.commit()
            sql.execute("UPDATE accounts SET balance = balance + %s WHERE id = 'shop'", [order["amount"]])
        database.commit()
        return status


def handle(event: dict[str, Any]) -> None:
    order = call("orders", "GET", f"/orders/{event['order_id']}")
    status = pay(event, order)
    if status == "paid":
        headers = {} if bug == "no-idempotency-key" else {"Idempotency-Key": f"order-{event['order_id']}"}
        call("loyalty", "POST", "/points", {"customer": order["customer"], "points": order["amount"]}, headers)
    call("orders", "PUT", f"/orders/{event['order_id']}/status", {"status": status})


consumer = Consumer({"bootstrap.servers": config["kafka"], "group.id": "ledger", "auto.offset.reset": "earliest",
                     "enable.auto.commit": False, "allow.auto.create.topics": True})
consumer.subscribe(["orders"])
while True:
    record = consumer.poll(1)
    if record is None or record.error():
        continue
    try:
        handle(json.loads(record.value()))
        consumer.commit(record, asynchronous=False)
    except (psycopg2.Error, ConnectionError, KafkaException) as error:
        print(f"offset {record.offset()} will be retried: {error!r}", flush=True)
        if bug != "no-seek":
            consumer.seek(TopicPartition(record.topic(), record.partition(), record.offset()))
        time.sleep(30)
