"""Receives Duly's deliveries: python3 receiver.py PORT"""

import base64
import hmac
import os
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOLERANCE_SECONDS = 300
MAX_BODY_BYTES = 1 << 20
KEY = base64.b64decode(os.environ.get("DULY_SECRET_ORDERS", "").removeprefix("whsec_"))
if not KEY:
    sys.exit("set DULY_SECRET_ORDERS to the target's signing key: whsec_ followed by base64")

# A real service keeps these ids in its database, in the transaction that acts on the delivery.
handled = set()
handling = threading.Lock()


def is_genuine(headers, body):
    timestamp = headers.get("webhook-timestamp", "")
    if not re.fullmatch("[0-9]{1,12}", timestamp) or abs(time.time() - int(timestamp)) > TOLERANCE_SECONDS:
        return False
    signed = f"{headers.get('webhook-id', '')}.{timestamp}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(KEY, signed, "sha256"))
    # There are two signatures while the key is being changed.
    return any(hmac.compare_digest(expected, given.encode()) for given in headers.get("webhook-signature", "").split())


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        length = self.headers.get("content-length", "0")
        if not re.fullmatch("[0-9]{1,12}", length) or int(length) > MAX_BODY_BYTES:
            return self.send_error(413)
        body = self.rfile.read(int(length))
        if not is_genuine(self.headers, body):
            return self.send_error(401)
        delivery = self.headers["webhook-id"]
        with handling:
            if delivery in handled:
                print("dropped a repeat of", delivery, flush=True)
            else:
                print("handled", delivery, body.decode(), flush=True)
                handled.add(delivery)
        self.send_response(204)
        self.end_headers()


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Receiver)
print("listening on port", server.server_port, flush=True)
server.serve_forever()
