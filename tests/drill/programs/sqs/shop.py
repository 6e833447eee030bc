"""A relay and a consumer on SQS, with batches. Debian's boto3 speaks the Query protocol.

QUEUE names the queue. BUG is "ignore-failed", for a relay that does not look at a batch's result, or "no-check", for a
consumer that is not idempotent.
"""

import os
import sys
import time

import boto3
import psycopg2

QUEUE = os.environ.get("QUEUE", "orders.fifo")
BUG = os.environ.get("BUG")
IS_FIFO = QUEUE.endswith(".fifo")
URL = f"{os.environ['AWS_URL']}/000000000000/{QUEUE}"
sqs = boto3.client("sqs", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
database = psycopg2.connect("")
database.autocommit = True
cursor = database.cursor()


def setup() -> None:
    sqs.create_queue(QueueName=QUEUE, Attributes={"FifoQueue": "true"} if IS_FIFO else {})


def relay() -> None:
    while True:
        cursor.execute("SELECT id, note FROM outbox ORDER BY id LIMIT 10")
        entries = [
            {"Id": str(row), "MessageBody": "a note"}
            | {"MessageAttributes": {"note": {"DataType": "String", "StringValue": note}}}
            | ({"MessageGroupId": "all", "MessageDeduplicationId": note} if IS_FIFO else {})
            for row, note in cursor.fetchall()
        ]
        if entries:
            result = sqs.send_message_batch(QueueUrl=URL, Entries=entries)
            for sent in entries if BUG == "ignore-failed" else result.get("Successful", []):
                cursor.execute("DELETE FROM outbox WHERE id = %s", [int(sent["Id"])])
        time.sleep(1)


def consumer() -> None:
    check = "" if BUG == "no-check" else " EXCEPT SELECT note FROM invoices"
    while True:
        reply = sqs.receive_message(QueueUrl=URL, WaitTimeSeconds=20, MessageAttributeNames=["All"])
        for message in reply.get("Messages", []):
            note = message["MessageAttributes"]["note"]["StringValue"]
            cursor.execute("INSERT INTO invoices SELECT %s::uuid" + check, [note])
            sqs.delete_message_batch(QueueUrl=URL, Entries=[{"Id": "1", "ReceiptHandle": message["ReceiptHandle"]}])


{"setup": setup, "relay": relay, "consumer": consumer}[sys.argv[1]]()
