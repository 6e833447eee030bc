"""Publishes the outbox's rows in order, and marks them sent. On any error it exits, and is started again."""

import os

import pika
import psycopg2

database = psycopg2.connect(os.environ["DATABASE_URL"])
database.autocommit = True
sql = database.cursor()

broker = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"]))
channel = broker.channel()
channel.queue_declare("billing", durable=True)
# The bug: without this line, a publish returns before the broker has the message.
# channel.confirm_delivery()

while True:
    sql.execute("SELECT id, payload FROM outbox WHERE sent_at IS NULL ORDER BY id LIMIT 10")
    for row, payload in sql.fetchall():
        channel.basic_publish("", "billing", payload, pika.BasicProperties(message_id=str(row), delivery_mode=2))
        sql.execute("UPDATE outbox SET sent_at = now() WHERE id = %s", [row])
    broker.sleep(0.1)
