"""Writes one invoice for each order, however often its message comes. On any error it exits, and is started again."""

import json
import os

import pika
import psycopg2

database = psycopg2.connect(os.environ["DATABASE_URL"])
sql = database.cursor()

channel = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])).channel()
channel.queue_declare("billing", durable=True)
channel.basic_qos(prefetch_count=1)

for delivery, properties, body in channel.consume("billing"):
    order = json.loads(body)
    sql.execute("INSERT INTO inbox VALUES (%s) ON CONFLICT DO NOTHING", [int(properties.message_id)])
    if sql.rowcount == 1:
        sql.execute("INSERT INTO invoices VALUES (%s, %s)", [order["customer"], order["note"]])
    database.commit()
    channel.basic_ack(delivery.delivery_tag)
