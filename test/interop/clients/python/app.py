"""The second service of the chain. Only the counter knows of OpenTelemetry."""

import logging
import os
import signal
import sqlite3
import sys

import flask
import requests
from opentelemetry import metrics
from werkzeug.serving import make_server

orders = metrics.get_meter("shop").create_counter("shop.orders")
log = logging.getLogger("shop")
log.setLevel(logging.INFO)
logging.getLogger("werkzeug").setLevel(logging.WARNING)
app = flask.Flask(__name__)


@app.get("/orders/<int:number>")
def order(number: int) -> str:
    orders.add(1)
    log.info("order %d received", number)
    log.warning("order %d is late", number)
    log.error("order %d has no address", number)
    sqlite3.connect(":memory:").cursor().execute(f"SELECT {number} AS price")
    next_url = os.environ.get("NEXT_URL")
    return "python " + (requests.get(f"{next_url}/orders/{number}").text if next_url else "")


@app.get("/refunds/<int:number>")
def refund(number: int) -> str:
    raise ValueError(f"refund {number} is too large")


# The SDK sends what it holds at exit, which a signal's default action skips.
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
server = make_server("127.0.0.1", 0, app)
print(f"Listening on {server.port}.", file=sys.stderr)
server.serve_forever()
