"""The shop's HTTP API. An order takes its item from the stock at once, and gives it back if the payment is declined."""

import hashlib
import json
import re
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import psycopg2
from psycopg2.extensions import cursor

with open("config.json") as file:
    config = json.load(file)

Reply = tuple[int, dict[str, Any]]


def log_in(sql: cursor, name: str, password: str) -> Reply:
    sql.execute("INSERT INTO sessions (customer) SELECT name FROM customers WHERE name = %s AND password_hash = %s "
                "RETURNING token", [name, hashlib.sha256(password.encode()).hexdigest()])
    session = sql.fetchone()
    return (200, {"token": session[0]}) if session else (401, {})


def place(sql: cursor, token: str, item: str) -> Reply:
    sql.execute("INSERT INTO orders (customer, item, amount) SELECT customer, name, price FROM sessions, items "
                "WHERE token::text = %s AND name = %s RETURNING id", [token, item])
    order = sql.fetchone()
    if not order:
        return 403, {}
    sql.execute("UPDATE items SET stock = stock - 1 WHERE name = %s", [item])
    sql.execute("INSERT INTO outbox (order_id) VALUES (%s)", order)
    return 201, {"id": order[0]}


def show(sql: cursor, order: str) -> Reply:
    sql.execute("SELECT customer, amount, status FROM orders WHERE id = %s", [int(order)])
    row = sql.fetchone()
    return (200, dict(zip(["customer", "amount", "status"], row))) if row else (404, {})


def settle(sql: cursor, order: str, status: str) -> Reply:
    sql.execute("UPDATE orders SET status = %s WHERE id = %s AND status = 'placed' RETURNING item",
                [status, int(order)])
    item = sql.fetchone()
    if item and status == "declined":
        sql.execute("UPDATE items SET stock = stock + 1 WHERE name = %s", item)
    return 200, {}


class Api(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def route(self, sql: cursor, body: dict[str, str]) -> Reply:
        request = f"{self.command} {self.path}"
        if request == "POST /login":
            return log_in(sql, body["name"], body["password"])
        if request == "POST /orders":
            return place(sql, self.headers.get("Authorization", "").removeprefix("Bearer "), body["item"])
        if match := re.fullmatch(r"GET /orders/(\d+)", request):
            return show(sql, match[1])
        if match := re.fullmatch(r"PUT /orders/(\d+)/status", request):
            return settle(sql, match[1], body["status"])
        return 404, {}

    def serve(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            with closing(psycopg2.connect(config["database"])) as database:
                database.autocommit = self.command == "GET"
                status, reply = self.route(database.cursor(), body)
                database.commit()
        except psycopg2.Error as error:
            status, reply = 500, {"error": str(error)}
        text = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_PUT = serve


ThreadingHTTPServer(("", config["port"]), Api).serve_forever()
