"""Takes an order, and writes it and its message in one transaction."""

import json
import os
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg2


def place(body: str) -> bool:
    order = json.loads(body)
    with closing(psycopg2.connect(os.environ["DATABASE_URL"])) as database:
        sql = database.cursor()
        # This locks the customer, so that their messages get their ids in commit order.
        sql.execute("INSERT INTO customers AS c VALUES (%s, 1) ON CONFLICT (name) DO UPDATE SET orders = c.orders + 1",
                    [order["customer"]])
        sql.execute("INSERT INTO orders (customer, note) VALUES (%s, %s)", [order["customer"], order["note"]])
        sql.execute("INSERT INTO outbox (payload) VALUES (%s)", [body])
        if order["amount"] <= 0:
            database.rollback()
            return False
        database.commit()
        return True


class Orders(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.send_response(201 if place(body) else 422)
        self.end_headers()


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Orders).serve_forever()
