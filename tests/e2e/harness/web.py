"""A daemon as its HTTP callers see it."""

import json
from collections import namedtuple
from http.client import HTTPConnection

from .support import PATIENCE

Event = namedtuple("Event", "type data id")


def read_events(lines):
    """Server-sent events, each as soon as its lines have come."""
    fields = {}
    for line in lines:
        name, _, value = line.decode().rstrip("\n").partition(": ")
        if name:
            fields[name] = value
        elif fields:
            yield Event(fields["event"], json.loads(fields["data"]), fields.get("id"))
            fields = {}


class Web:
    def __init__(self, port, token):
        self.port, self.token = port, token

    @classmethod
    def of(cls, daemon):
        return cls(daemon.port, daemon.call("get_token")["token"])

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def request(self, method, path, body=None, headers=None, connection=None):
        """Returns the response, unread. The token is sent unless the header Authorization is None."""
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        connection = connection or self.connect()
        connection.request(method, path, body, {name: value for name, value in headers.items() if value is not None})
        return connection.getresponse()

    def get(self, path, **headers):
        return self.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})

    def post(self, method, task_id=None, /, headers=None, connection=None, **params):
        envelope = json.dumps({"id": task_id, "method": method, "params": params})
        return self.request("POST", "/command", envelope, headers, connection)
