"""A snapshot with a url opens its task, unless that could put it into another browser or profile than it chose."""

import signal

import pytest
from gi.repository import Gio, GLib

from harness import Task, refused, wait_until
from harness.daemon import INTERFACE, OBJECT


def ids(daemon):
    return [task["id"] for task in daemon.call("list_tasks")["tasks"]]


@pytest.mark.parametrize("given", ["implied", ""])
def test_one_call_gets_a_snapshot(shared, pages, given):
    url = pages.add("<h1>Hello</h1>")
    data = shared.dbus("Snapshot", "sa{sv}", given, {"url": GLib.Variant("s", url)})
    assert data["opened"] and data["id"] and given in ("", data["id"]) and 'heading "Hello"' in data["text"]
    assert "opened" not in shared.call("snapshot", data["id"], url=url)
    shared.call("close", data["id"])


def test_nothing_else_opens_a_task(shared, pages):
    for method, params in [("snapshot", {}), ("act", {"kind": "navigate", "url": pages.add("")}),
                           ("batch", {"steps": [{"method": "snapshot", "params": {"url": pages.add("")}}]})]:
        with refused("TASK_NOT_FOUND"):
            shared.call(method, "never", **params)
    assert "never" not in ids(shared)


def test_a_failure_names_the_task_that_it_opened(shared):
    with refused("POLICY_DENIED", "has opened the task") as caught:
        shared.call("snapshot", url="about:config")
    assert caught.value.data["id"] in caught.value.message
    shared.call("close", caught.value.data["id"])


def test_later_calls_keep_their_place(shared, pages):
    first = Gio.DBusMessage.new_method_call(None, OBJECT, INTERFACE, "Snapshot")
    first.set_body(GLib.Variant("(sa{sv})", ("ordered", {"url": GLib.Variant("s", pages.add("<title>First</title>"))})))
    shared.connection.send_message(first, Gio.DBusSendMessageFlags.NONE)
    assert Task(shared, "ordered").js("document.title") == "First"
    shared.call("close", "ordered")


def test_a_task_that_chose_is_not_opened_with_the_defaults(daemon, pages):
    def is_refused(name):
        with refused("TASK_NOT_FOUND", "may have chosen"):
            daemon.call("snapshot", name, url=pages.add(""))

    with refused("PROFILE_NOT_FOUND"):
        daemon.task("unmet", profile="absent")
    is_refused("unmet")
    made = daemon.call("start", profile="sandbox")["id"]
    daemon.call("close", made)
    is_refused(made)

    daemon.task("repented", profile="sandbox").close()
    daemon.task("repented").close()
    assert daemon.call("snapshot", "repented", url=pages.add(""))["opened"]

    daemon.task("private", profile="sandbox")
    daemon.stop(signal.SIGKILL)
    wait_until(lambda: not daemon.home.processes(), "the browser to end")
    daemon.start()
    is_refused("private")
    assert ids(daemon) == []
