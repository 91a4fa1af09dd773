import json
import re
from contextlib import contextmanager

import pytest

REF_LINE = re.compile(r'^ *(\S+) ("(?:[^"\\]|\\.)*") \[(e\d+)\]', re.M)


class Refused(Exception):
    """A reply with "ok": false."""

    def __init__(self, envelope):
        error = envelope["error"]
        self.code, self.status, self.message = error["code"], error["actionStatus"], error["message"]
        self.data = envelope.get("data")
        super().__init__(f"{self.code} [{self.status}] {self.message}")


@contextmanager
def refused(code, *words, status=None):
    """Expects the block to be refused with this code, and with these words in the message."""
    with pytest.raises(Refused) as caught:
        yield caught
    error = caught.value
    assert error.code == code, error
    assert status in (None, error.status), error
    for word in words:
        assert word in error.message, error


def find_ref(text, role, name=None, nth=None):
    """The ref of a snapshot's only line with this role and name, or of the nth such line."""
    refs = [ref for r, n, ref in REF_LINE.findall(text) if r == role and name in (None, json.loads(n))]
    assert len(refs) == 1 if nth is None else len(refs) > nth, f"{len(refs)} lines of {role} {name!r} in:\n{text}"
    return refs[nth or 0]


class Task:
    def __init__(self, daemon, task_id):
        self.daemon, self.id = daemon, task_id

    def call(self, method, /, **params):
        return self.daemon.call(method, self.id, **params)

    def act(self, kind, /, **params):
        return self.call("act", kind=kind, **params)

    def snapshot(self, url=None, **params):
        """The snapshot's text."""
        return self.call("snapshot", url=url, **params)["text"]

    def js(self, expression, **params):
        return self.call("evaluate", expression=expression, **params).get("result")

    def ref(self, role, name=None, nth=None):
        return find_ref(self.snapshot(maxChars=0), role, name, nth)

    def ctl(self, *args, **options):
        return self.daemon.ctl("--id", self.id, *args, **options)

    def close(self, **params):
        return self.call("close", **params)
