"""The shop's end-to-end test: a customer logs in, buys a book, and then tries to buy a piano that costs too much."""

import json
import time
from http.client import HTTPConnection
from typing import Any

shop = HTTPConnection("localhost:8000", timeout=30)
headers: dict[str, str] = {}


def call(method: str, path: str, body: object = None) -> Any:
    shop.request(method, path, json.dumps(body) if body else None, headers)
    reply = shop.getresponse()
    assert reply.status < 300, f"{method} {path}: {reply.status}"
    return json.load(reply)


headers["Authorization"] = "Bearer " + call("POST", "/login", {"name": "buyer", "password": "open sesame"})["token"]
call("POST", "/orders", {"item": "book"})
piano = call("POST", "/orders", {"item": "piano"})["id"]

for attempt in range(30):
    time.sleep(5)
    if call("GET", f"/orders/{piano}")["status"] == "declined":
        break
else:
    raise AssertionError("the piano was not declined in time")
