"""The limits of docs/limits.md that the daemon applies before a browser is involved, so that one engine shows them."""

import json
from pathlib import Path

import pytest
from gi.repository import Gio, GLib

from harness import refused
from harness.browsers import Gate, StandIn
from harness.daemon import INTERFACE, OBJECT

on_chromium = pytest.mark.parametrize("engine", ["chromium"], indirect=True)


def post(daemon, method, task_id):
    """Sends a call, and does not wait for its reply."""
    message = Gio.DBusMessage.new_method_call(None, OBJECT, INTERFACE, "Call")
    message.set_body(GLib.Variant("(s)", [json.dumps({"id": task_id, "method": method,
                                                      "params": {"timeoutMs": 600_000}})]))
    daemon.connection.send_message(message, Gio.DBusSendMessageFlags.NONE)


def test_tasks_and_calls_under_way(home, new_daemon):
    StandIn(home, "chromium", Gate(home).script)
    daemon = new_daemon()
    with refused("LIMIT_EXCEEDED", "128 bytes"):
        daemon.call("start", "x" * 129)
    ids = [f"{number:0128}" for number in range(256)]
    for task_id in ids:
        post(daemon, "start", task_id)
    with refused("LIMIT_EXCEEDED", "256 tasks"):
        daemon.call("start", "another")

    for task_id in (ids * 15)[1:]:
        post(daemon, "snapshot", task_id)
    assert daemon.call("list_profiles")
    post(daemon, "snapshot", ids[0])
    with refused("LIMIT_EXCEEDED", "4096 calls", status="not-started"):
        daemon.call("list_profiles")
    assert len(daemon.call("list_tasks")["tasks"]) == daemon.call("shutdown")["tasksClosed"] == 256
    assert daemon.call("list_profiles")


@on_chromium
def test_the_size_of_parameters(task, pages, tmp_path):
    task.snapshot(pages.add("<input type=file>"))
    origins = [f"http://site{number}.test" for number in range(201)]
    for words, method, params in [
        ("100000 characters", "act", {"kind": "type", "text": "x" * 100_001}),
        ("1048576 bytes", "route", {"action": "mock", "url": "/a", "body": "x" * ((1 << 20) + 1)}),
        ("32768 bytes", "emulate", {"headers": {"A": "x" * (32 << 10)}}),
        ("200 origins", "storage", {"action": "export", "origins": origins}),
        ("200 origins", "storage", {"action": "import", "state": {"origins": [{"origin": each} for each in origins]}}),
        ("10000 cookies", "storage", {"action": "import", "state": {"cookies": [{}] * 10_001}}),
    ]:
        with refused("LIMIT_EXCEEDED", words, status="not-started"):
            task.call(method, **params)
    with (tmp_path / "hole").open("w+b") as file, refused("LIMIT_EXCEEDED", "4 GiB", status="not-started"):
        file.truncate((4 << 30) + 1)
        task.act("upload", selector="input", files=[{"name": "given", "fd": 0}], fds=[file.fileno()])


@on_chromium
@pytest.mark.parametrize("method, params", [
    ("set_credentials", {"username": "ada", "password": "x"}),
    ("emulate", {"headers": {"A": "b"}}),
    ("emulate", {"permissions": ["geolocation"]}),
])
def test_settings_by_origin(new_task, method, params):
    task = new_task(profile="sandbox")
    task.call("batch", steps=[{"method": method, "params": {**params, "origin": f"https://site{number}.test"}}
                              for number in range(100)])
    with refused("LIMIT_EXCEEDED", "100 origins"):
        task.call(method, origin="https://another.test", **params)
    task.call(method, origin="https://site0.test", **params)


@on_chromium
def test_the_oldest_files_make_room(task):
    directory = Path(task.call("screenshot")["path"]).parent
    old = [directory / f"20000101-{number:06}" for number in range(200)]
    for path in old:
        path.touch()
    task.call("screenshot")
    assert len(list(directory.iterdir())) == 200 and old[-1].exists() and not old[0].exists()

    with old[-1].open("wb") as file:
        file.truncate(256 << 20)
    latest = Path(task.call("screenshot")["path"])
    assert latest.exists() and not any(path.exists() for path in old)
