"""Runs the statement in EFFECT for each message, in the way that STYLE names. With BUG set, the way is a broken one."""

import os
import signal
from typing import Any
from urllib.request import Request, urlopen

import pika
import psycopg2

BUG = "BUG" in os.environ
channel = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])).channel()
channel.queue_declare("billing", durable=True)
channel.basic_qos(prefetch_count=1)
signals: list[int] = []


def apply(message: str) -> None:
    with psycopg2.connect(os.environ["DATABASE_URL"]) as database:
        database.cursor().execute(os.environ["EFFECT"], {"id": message})


def plain(message: str, tag: int) -> None:
    """The bug acknowledges first."""
    if BUG:
        channel.basic_ack(tag)
        channel.basic_qos(prefetch_count=1)
    apply(message)
    if not BUG:
        channel.basic_ack(tag)


def forking(message: str, tag: int) -> None:
    """A child does the work, and may finish it after SIGTERM. The bug takes a dead child for a finished task."""
    signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))
    child = os.fork()
    if child == 0:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        apply(message)
        os._exit(0)
    if os.waitpid(child, 0)[1] == 0 or BUG:
        channel.basic_ack(tag)
    else:
        channel.basic_nack(tag)


def retrying(message: str, tag: int) -> None:
    """After an error, the message waits in another queue for a TTL, which is longer than faults.longest."""
    try:
        apply(message)
    except psycopg2.Error:
        back = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "billing"}
        on_queue = os.environ["TTL_ON"] == "queue"
        channel.queue_declare("later", arguments=back | ({"x-message-ttl": 3000} if on_queue else {}))
        channel.basic_publish("", "later", message, pika.BasicProperties(expiration=None if on_queue else "3000"))
    channel.basic_ack(tag)


def recovering(message: str, tag: int, seen: set[str] = set()) -> None:
    """It asks for each message a second time."""
    if message in seen:
        plain(message, tag)
    else:
        seen.add(message)
        channel.basic_recover(requeue=True)


def streaming(message: str, tag: int) -> None:
    """It also copies each message to a stream, which keeps what its reader has read."""
    if not channel.consumer_tags[1:]:
        channel.queue_declare("history", durable=True, arguments={"x-queue-type": "stream"})
        channel.basic_consume("history", lambda _, delivery, *rest: channel.basic_ack(delivery.delivery_tag))
    channel.basic_publish("", "history", message)
    plain(message, tag)


def charging(message: str, tag: int) -> None:
    """It charges with a form. If that times out it undoes the charge, which may yet arrive, and charges again."""
    url = os.environ["EXTERNAL_URL"]
    form = f'--part\r\nContent-Disposition: form-data; name="order"\r\n\r\n{message}\r\n--part--\r\n'
    charge = Request(url, form.encode(), {"Content-Type": "multipart/form-data; boundary=part"})
    try:
        urlopen(charge, timeout=1)
    except OSError:
        urlopen(Request(f"{url}/{message}", method="DELETE"))
        urlopen(charge)
    plain(message, tag)


def flooding(message: str, tag: int) -> None:
    """It prints 50 MB for each message."""
    print("the start", "." * 50_000_000, "the end", flush=True)
    plain(message, tag)


def on_message(_channel: Any, delivery: Any, _properties: Any, body: bytes) -> None:
    globals()[os.environ["STYLE"]](body.decode(), delivery.delivery_tag)


channel.basic_consume("billing", on_message)
while not signals:
    channel.connection.process_data_events(0.1)
channel.connection.close()
