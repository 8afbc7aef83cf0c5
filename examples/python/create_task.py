"""Has Duly deliver an order later: python3 create_task.py ORDER DELAY"""

import json
import os
import sys
import urllib.error
import urllib.request

order, delay = sys.argv[1:]
# The id makes it safe to send this again, such as after a time-out.
task = {"id": "close-" + order, "target": "orders", "after": delay, "payload": {"order": order}}
request = urllib.request.Request(
    os.environ.get("DULY_URL", "http://127.0.0.1:7700") + "/v1/tasks",
    data=json.dumps(task, ensure_ascii=False).encode(),
    headers={"Authorization": "Bearer " + os.environ["DULY_TOKEN"], "Content-Type": "application/json"},
)
try:
    with urllib.request.urlopen(request, timeout=10) as reply:
        print(reply.status, reply.read().decode())
except urllib.error.HTTPError as refusal:
    sys.exit(f"{refusal.code} {refusal.read().decode()}")
