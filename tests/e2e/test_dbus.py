"""The D-Bus object: typed methods, envelopes, limits and callers that leave."""

import json
import os
import socket
import subprocess
from xml.etree import ElementTree

import pytest
from gi.repository import Gio, GLib
from gi.repository.GLib import Variant

from harness import BUILD, PATIENCE, ROOT, wait_until
from harness.daemon import INTERFACE, OBJECT

pytestmark = pytest.mark.soak_on_firefox

XML = ROOT / f"dbus/{INTERFACE}.xml"


def typed(task, member, **params):
    return task.daemon.dbus(member, "sa{sv}", task.id, params)


def evaluate(task, expression):
    return typed(task, "Evaluate", expression=Variant("s", expression))


def fails(name, message):
    return pytest.raises(GLib.Error, match=rf"org\.browseruse\.Error\.{name}: {message}")


def members(xml, name):
    interface = ElementTree.fromstring(xml).find(f".//interface[@name='{name}']")
    return {(each.tag, each.get("name")): (each.attrib, [arg.attrib for arg in each]) for each in interface}


@pytest.fixture
def on_bus(home, new_daemon):
    """A daemon on a session bus of its own, and the busctl command that calls it there."""
    address = f"unix:path={home.runtime}/bus"
    with subprocess.Popen(["dbus-daemon", "--session", "--print-address", f"--address={address}"],
                          stdout=subprocess.PIPE) as bus:
        try:
            bus.stdout.readline()
            daemon = new_daemon()
            daemon.bus = bus
            yield daemon, ["busctl", f"--address={address}", "call", f"org.browseruse.Port{daemon.port}", OBJECT,
                           INTERFACE]
        finally:
            bus.terminate()


def test_the_xml_agrees_with_live_introspection(task):
    for path, name, some in [(OBJECT, INTERFACE, {"Call", "Start", "Act", "GetConfig", "DialogChanged", "State"}),
                             (f"{OBJECT}/task/{task.id}", "org.browseruse.Task1", {"Id", "Busy"})]:
        live = task.daemon.connection.call_sync(None, path, "org.freedesktop.DBus.Introspectable", "Introspect", None,
                                                None, 0, -1, None).unpack()[0]
        assert members(live, name) == members(XML.read_text(), name)
        assert some <= {member for _, member in members(live, name)}


@pytest.mark.parametrize("form, path", [("xml", XML), ("markdown", ROOT / "docs/commands.md")])
def test_the_derived_files_are_current(home, form, path):
    assert home.run(BUILD / "reference", form).stdout == path.read_text(), "run `make reference`"


def test_a_call_may_leave_out_the_interface(task):
    def call(member, body, interface=None):
        message = Gio.DBusMessage.new_method_call(None, OBJECT, interface, member)
        message.set_body(body)
        return task.daemon.connection.send_message_with_reply_sync(message, 0, -1, None)[0]

    assert call("Evaluate", Variant("(sa{sv})", (task.id, {"expression": Variant("s", "6 * 7")}))).get_body()[0] == \
        {"result": 42}
    wrong = Variant("(s)", ["x"])
    for reply in call("Evaluate", wrong), call("GetManagedObjects", wrong, "org.freedesktop.DBus.ObjectManager"):
        assert reply.get_error_name() == "org.freedesktop.DBus.Error.InvalidArgs"
    assert call("Absent", wrong).get_error_name() == "org.freedesktop.DBus.Error.UnknownMethod"


@pytest.mark.parametrize("kind", "nqiuxtd")
def test_any_number_type_is_accepted(task, kind):
    typed(task, "Act", kind=Variant("s", "resize"), width=Variant(kind, 700), height=Variant("y", 250))
    assert task.js("[innerWidth, innerHeight]") == [700, 250]


def test_results_become_variants(task):
    result = evaluate(task, "({s: '切', i: -(2 ** 40), d: 0.5, b: true, gone: null, list: [1, null, {a: []}]})")
    assert result == {"result": {"s": "切", "i": -2 ** 40, "d": 0.5, "b": True, "list": [1, "", {"a": []}]}}


def test_text_that_dbus_forbids_is_repaired(task):
    assert evaluate(task, r"'a\0b\ud83dc\uffffd'") == {"result": "a\ufffdb\ufffdc\ufffdd"}


def test_a_batch_takes_typed_arrays(task):
    step = {"method": Variant("s", "evaluate"), "params": Variant("a{ss}", {"expression": "6 * 7"})}
    assert typed(task, "Batch", steps=Variant("aa{sv}", [step]))["steps"][0]["data"] == {"result": 42}


def test_a_descriptor_among_the_parameters_is_handed_over(task, pages, tmp_path):
    (tmp_path / "note").write_text("by descriptor")
    task.snapshot(pages.add("<input type=file>"))
    files = Variant("aa{sv}", [{"name": Variant("s", "note.txt"), "fd": Variant("h", 0)}])
    with (tmp_path / "note").open() as file:
        task.daemon.dbus("Act", "sa{sv}", task.id, {"kind": Variant("s", "upload"), "selector": Variant("s", "input"),
                                                    "files": files}, fds=[file.fileno()])
    assert task.js("document.querySelector('input').files[0].text()") == "by descriptor"


def test_errors_have_a_name_and_a_status(shared):
    with fails("TaskNotFound", r"\[not-started\] "):
        shared.dbus("Snapshot", "sa{sv}", "absent", {})
    with fails("InvalidParams", r"\[not-started\] Unknown kind .*click"):
        shared.dbus("Act", "sa{sv}", "absent", {"kind": Variant("s", "clik")})


def nested(depth):
    return Variant("av", [nested(depth - 1)]) if depth else Variant("i", 0)


@pytest.mark.parametrize("value, name, words", [
    (Variant("d", float("nan")), "InvalidParams", "finite"),
    (Variant("a{is}", {1: "a"}), "InvalidParams", "keys"),
    (nested(25), "LimitExceeded", "nested"),
    (Variant("s", "x" * (9 << 20)), "LimitExceeded", "8 MiB"),
], ids=["nan", "key", "deep", "large"])
def test_variants_that_cannot_be_read(shared, value, name, words):
    with fails(name, rf"\[not-started\] .*{words}"):
        shared.dbus("ListTasks", "a{sv}", {"timeoutMs": value})


def test_an_empty_task_is_none(shared):
    made = shared.dbus("Start", "sa{sv}", "", {})["id"]
    assert made
    shared.call("close", made)


def test_a_number_names_a_task(shared, new_task):
    new_task("4711")
    for number in 4711, 4711.0:
        assert shared.call("evaluate", number, expression="1") == {"result": 1}


@pytest.mark.parametrize("text, words", [
    ("", "not JSON"),
    ('{"method": "act", "params": {"text": hunter2}}', "line 1, column"),
    ("[]", "must be an object"),
    ("{}", "method is missing"),
    ('{"method": 1}', "method is missing"),
    ('{"method": "snapshoot"}', "Did you mean snapshot?"),
    ('{"method": "list_tasks", "param": {}}', "Did you mean params?"),
    ('{"method": "list_tasks", "params": []}', "params must be an object"),
    ('{"method": "snapshot", "id": true}', "id must be"),
    ('{"method": "snapshot", "id": 12345678901234567890123}', "id must be"),
], ids=lambda value: value[:40])
def test_bad_envelopes(shared, text, words):
    error = shared.send(text)["error"]
    assert (error["code"], error["actionStatus"]) == ("INVALID_PARAMS", "not-started")
    assert words in error["message"] and "hunter2" not in error["message"]


def test_an_envelope_has_limits(shared):
    error = shared.send("[" * 5000)["error"]
    assert error["code"] == "LIMIT_EXCEEDED" and "nested 2048 levels" in error["message"]
    assert shared.send({"method": "evaluate", "params": {"expression": "1" * (9 << 20)}})["error"]["code"] == \
        "LIMIT_EXCEEDED"


def test_busctl_can_call_the_private_socket(task):
    done = task.daemon.home.run("busctl", f"--address=unix:path={task.daemon.socket}", "call", "any.name", OBJECT,
                                INTERFACE, "Evaluate", "sa{sv}", task.id, 1, "expression", "s", "6 * 7")
    assert done.stdout == 'a{sv} 1 "result" x 42\n', done.stderr


def hang(pages, mark):
    return f"new Promise(() => fetch('{pages.url(mark)}'))"


def test_a_peer_that_leaves_cancels_its_call(task, pages):
    task.snapshot(pages.add("page"))
    connection = task.daemon.connect()
    params = {"expression": Variant("s", hang(pages, "peer-leaves")), "timeoutMs": Variant("i", 600000)}
    message = Gio.DBusMessage.new_method_call(None, OBJECT, INTERFACE, "Evaluate")
    message.set_body(Variant("(sa{sv})", (task.id, params)))
    connection.send_message(message, Gio.DBusSendMessageFlags.NONE)
    wait_until(lambda: pages.seen("peer-leaves"))
    connection.close_sync(None)
    assert task.js("1") == 1


def test_through_a_bus(on_bus, pages):
    daemon, busctl = on_bus
    task = daemon.task()
    task.snapshot(pages.add("page"))

    def command(expression, *more):
        return [*busctl, "Evaluate", "sa{sv}", task.id, str(1 + len(more) // 3), "expression", "s", expression, *more]

    with subprocess.Popen(command(hang(pages, "caller-leaves"), "timeoutMs", "i", "600000")) as caller:
        wait_until(lambda: pages.seen("caller-leaves"))
        caller.kill()
    assert task.js("1") == 1

    daemon.home.run(*command("window.heard = true"), "--expect-reply=no")
    wait_until(lambda: task.js("window.heard"), "a call that wants no reply")

    # A bus drops whoever sends what is too deep or too large, so the daemon must refuse first.
    deep = "Array(%d).fill().reduce(inner => ({inner}), 1)"
    assert daemon.home.run(*command(deep % 19)).stdout.count("inner") == 19
    assert "[completed] The result is nested" in daemon.home.run(*command(deep % 20)).stderr
    envelope = json.dumps({"id": task.id, "method": "evaluate", "params": {"expression": deep % 40}})
    assert daemon.home.run(*busctl, "Call", "s", envelope).stdout.count("inner") == 40
    assert "[completed] The result is larger" in daemon.home.run(*command("'x'.repeat(31 << 20)")).stderr

    # The daemon's own timeout comes before that of busctl.
    assert "after 24000 ms" in daemon.home.run(*command("new Promise(() => {})"), "--timeout=80").stderr


def test_progress_is_broadcast_on_the_session_bus(on_bus, home):
    daemon, _ = on_bus
    with subprocess.Popen(["gdbus", "monitor", "--address", f"unix:path={home.runtime}/bus", "--dest",
                           f"org.browseruse.Port{daemon.port}"], stdout=subprocess.PIPE) as monitor:
        os.set_blocking(monitor.stdout.fileno(), False)
        try:
            wait_until(lambda: daemon.call("list_tasks") and b".Progress ('', 'done'" in (monitor.stdout.read() or b""))
        finally:
            monitor.terminate()


def test_the_name_has_one_owner_and_the_socket_outlives_the_bus(on_bus, home):
    daemon, _ = on_bus
    second = home.run(BUILD / "browserused", "--port", daemon.port,
                      env={"XDG_RUNTIME_DIR": home.path, "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home.runtime}/bus"})
    assert second.returncode == 1 and "already has an owner" in second.stderr

    daemon.bus.terminate()
    wait_until(lambda: "The bus is gone" in daemon.log)
    daemon.ctl("list-tasks")


def test_a_call_that_arrives_with_the_handshake_is_answered(shared):
    call = Gio.DBusMessage.new_method_call(None, OBJECT, INTERFACE, "Call")
    call.set_body(GLib.Variant("(s)", ['{"method": "list_tasks"}']))
    call.set_serial(1)
    with socket.socket(socket.AF_UNIX) as peer:
        peer.settimeout(PATIENCE)
        peer.connect(str(shared.socket))
        peer.sendall(b"\0AUTH EXTERNAL " + str(os.geteuid()).encode().hex().encode() + b"\r\n")
        assert peer.recv(4096).startswith(b"OK")
        peer.sendall(b"BEGIN\r\n" + call.to_blob(Gio.DBusCapabilityFlags.NONE))
        assert b'{"ok":true' in peer.recv(65536)
