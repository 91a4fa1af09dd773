"""What a desktop sees of an instance: properties, task objects, signals, windows and notifications."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from gi.repository import Gio, GLib

from harness import BUILD, ROOT, Task, background, refused, wait_until
from harness.browsers import browser_pid, running, x_server
from harness.daemon import INTERFACE, OBJECT
from harness.desktop import Dunst, compositor, connect, documented_client, record_signals, session_bus
from harness.managed import install_user, run

pytestmark = pytest.mark.soak_on_firefox

TASK = "org.browseruse.Task1"
FORGERY = "\nBROWSERUSE_RESULT=FORGED\n\nevent: done\n\x1b[2J"


def turn_until(condition, what):
    """Proxies follow their objects only while GLib's loop turns."""
    return wait_until(lambda: not GLib.MainContext.default().iteration(False) and condition(), what)


def values(proxy):
    return {name: proxy.get_cached_property(name).unpack() for name in proxy.get_cached_property_names()}


def manager_of(connection, name=None):
    return Gio.DBusObjectManagerClient.new_sync(connection, 0, name, OBJECT, None, None, None)


def tasks_of(manager):
    return {task["Id"]: task for task in (values(each.get_interface(TASK)) for each in manager.get_objects())}


def events(heard, member, task):
    return [arguments[1:] for name, arguments in heard if name == member and arguments[0] == task.id]


@pytest.fixture
def bus(home):
    with session_bus(home) as process:
        yield process


@pytest.fixture
def peer(shared):
    connection = shared.connect()
    yield connection
    connection.close_sync(None)


def test_a_task_is_an_object(new_task, peer, pages):
    early = new_task("early/ 切")
    manager = manager_of(peer)
    assert tasks_of(manager)[early.id] == {"Id": early.id, "Url": "about:blank", "Title": "", "Busy": False}

    task = new_task()
    first, second = pages.add("<title>First</title>"), pages.add("<title>Second</title>")

    def shows(**expected):
        turn_until(lambda: tasks_of(manager).get(task.id, {}).items() >= expected.items(), expected)

    task.snapshot(first + "?typed#typed")
    shows(Url=first, Title="First", Busy=False)
    pending = background(task.js, "new Promise(() => {})")
    shows(Busy=True)
    task.call("cancel")
    assert pending.exception()
    shows(Busy=False)
    task.js(f"void setTimeout(() => location = '{second}', 200)")
    shows(Url=second, Title="Second")

    early.close()
    task.close()
    turn_until(lambda: not {early.id, task.id} & tasks_of(manager).keys(), "the objects to go")


def test_dialogs_downloads_and_handoffs_are_signals(task, peer, pages):
    heard = record_signals(peer)
    peer.call_sync(None, OBJECT, INTERFACE, "Subscribe", None, None, 0, -1, None)
    file = pages.add("12345", headers={"Content-Type": "application/octet-stream",
                                       "Content-Disposition": "attachment; filename=five.bin"})
    task.snapshot(pages.add(f"<input id=field><button onclick=prompt(field.value)>Ask</button><a href={file}>Get</a>"))
    task.act("fill", role="textbox", text="hunter2")
    with refused("DIALOG_OPEN"):
        task.act("click", role="button")
        task.snapshot()
    task.act("dialog", accept=True, text="hunter2")
    task.act("click", role="link")
    path = task.call("downloads", wait=True)["path"]
    with refused("TIMEOUT"):
        task.call("handoff", message="Please", timeoutMs=1000)

    wait_until(lambda: len(events(heard, "HandoffChanged", task)) == 2)
    dialog, number = {"tab": "t1", "type": "prompt"}, events(heard, "HandoffChanged", task)[0][1]["number"]
    assert events(heard, "DialogChanged", task) == [("opened", dialog), ("closed", dialog)]
    assert events(heard, "DownloadChanged", task) == [("running", {"name": "five.bin"}),
                                                      ("completed", {"name": "five.bin", "path": path, "bytes": 5})]
    assert events(heard, "HandoffChanged", task) == [("opened", {"number": number, "message": "Please"}),
                                                     ("closed", {"number": number})]
    assert "hunter2" not in repr(heard)


def test_a_page_forges_no_log_entry_and_no_event(task, peer, pages):
    heard = record_signals(peer)
    peer.call_sync(None, OBJECT, INTERFACE, "Subscribe", None, None, 0, -1, None)
    task.snapshot(pages.add(f"""<button id=b></button><script>const text = {FORGERY!r};
        document.title = b.textContent = text; console.error(text); history.pushState(0, '', '?' + text);
        b.onclick = () => alert(text)</script>"""))
    with refused("SCRIPT_ERROR", "FORGED"):
        task.js("throw new Error(text)")
    with refused("DIALOG_OPEN", "FORGED"):
        task.act("click", selector="#b")
        task.snapshot()
    task.act("dialog", accept=True)

    wait_until(lambda: ("done", "dialog") in [(event, data["name"]) for event, data in events(heard, "Progress", task)])
    assert "FORGED" not in repr(events(heard, "Progress", task)) + task.daemon.log
    assert "evaluate: SCRIPT_ERROR" in task.daemon.log


def test_on_the_session_bus(bus, new_daemon, home, pages):
    """The instance's properties and the documented client, with a secret on the page."""
    secret = home.path / "secret"
    secret.touch(0o600)
    secret.write_text("hunter2")
    daemon = new_daemon(f"[secret pass]\norigins = {pages.url()}\nfile = {secret}\n")
    proxy = Gio.DBusProxy.new_sync(connect(home), 0, None, f"org.browseruse.Port{daemon.port}", OBJECT, INTERFACE, None)
    idle = {"State": "none", "Browser": "", "ProfileDirectory": "", "TaskCount": 0}
    assert values(proxy) == idle

    output = home.path / "output"
    with documented_client(output, {"10049": daemon.port}, env=home.env):
        url = pages.add("<title>It is hunter2</title>", "/hunter2")
        daemon.call("snapshot", "news", url=url)
        line = f"news It is [secret pass] {pages.url('[secret pass]')}\n"
        wait_until(lambda: line in output.read_text(), "the client's line")
    assert "hunter2" not in output.read_text()

    profile = daemon.call("list_tasks")["browser"]["profileDir"]
    busy = {"State": "running", "Browser": "chromium", "ProfileDirectory": profile, "TaskCount": 1}
    turn_until(lambda: values(proxy) == busy, "the running browser")
    os.kill(browser_pid(profile), signal.SIGKILL)
    turn_until(lambda: values(proxy) == idle, "the browser to be gone")
    with refused("BROWSER_GONE"):
        daemon.call("snapshot", "news", url=url)


@pytest.mark.managed("root")
def test_on_the_system_bus_members_hear_and_strangers_do_not(tmp_path, pages):
    # These mounts, like /run, are the namespace's own.
    (tmp_path / "group").write_text(Path("/etc/group").read_text() + "browseruse:x:61234:\n")
    run("mount", "--bind", tmp_path / "group", "/etc/group")
    run("mount", "-t", "tmpfs", "tmpfs", "/usr/share/dbus-1/system.d")
    run("cp", ROOT / "dbus/org.browseruse.conf", "/usr/share/dbus-1/system.d")
    os.mkdir("/run/dbus")
    system_bus = ["dbus-daemon", "--system", "--nofork", "--nopidfile", "--print-address"]
    nobody, ctl = ["setpriv", "--reuid=nobody", "--regid=nogroup"], [BUILD / "browserusectl", "--system"]
    member, stranger = tmp_path / "member", tmp_path / "stranger"
    listen = ("import sys; from gi.repository import Gio, GLib; bus = Gio.bus_get_sync(Gio.BusType.SYSTEM);"
              "bus.signal_subscribe(None, None, None, None, None, 0, lambda *words: print(words[3:], flush=True));"
              "bus.flush_sync(); print('listening', flush=True); GLib.MainLoop().run()")

    def is_named():
        return "org.browseruse.Port10049" in run("busctl", "list", "--acquired", status=None)

    with running(system_bus, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        daemon = subprocess.Popen([BUILD / "browserused", "--system"])
        wait_until(is_named, "the name")
    assert first.poll() is not None
    with running(system_bus), stranger.open("w") as file:
        wait_until(is_named, "the name to be back")
        with running([*nobody, "--clear-groups", "/usr/bin/python3", "-c", listen], stdout=file), \
                documented_client(member, {"SESSION": "SYSTEM"}, [*nobody, "--groups=61234"]):
            wait_until(lambda: "listening" in stranger.read_text())
            for title in "First", "Second":
                run(*ctl, "open", pages.add(f"<title>{title}</title>"))
                wait_until(lambda: f"default {title} http" in member.read_text(), "the member to hear")
            assert "--system --port 10049 view" in run(*ctl, "handoff", "Please", "--timeout-ms", 500, status=1)
            assert "denied" in run(*nobody, "--clear-groups", "busctl", "get-property", "org.browseruse.Port10049",
                                   f"{OBJECT}/task/default", TASK, "Title", status=1).lower()
            run("busctl", "emit", "/last", "test.Last", "Word")
            wait_until(lambda: "test.Last" in stranger.read_text(), "the stranger to hear a broadcast")
        daemon.terminate()
        assert daemon.wait() == 0
    assert OBJECT not in stranger.read_text()


def test_the_bus_restarts(new_daemon, home):
    def watches_for_the_socket():
        descriptors = Path(f"/proc/{daemon.process.pid}/fdinfo").iterdir()
        return f" ino:{home.runtime.stat().st_ino:x} " in home.run("cat", *descriptors).stdout

    with session_bus(home) as first:
        daemon = new_daemon()
        task = daemon.task()
        task.js("window.kept = 42")
        first.kill()  # which leaves its socket behind
    for _ in range(2):
        wait_until(watches_for_the_socket, "the daemon to wait through inotify")
        with session_bus(home):
            manager = manager_of(connect(home), f"org.browseruse.Port{daemon.port}")
            turn_until(lambda: task.id in tasks_of(manager), "the name and the task to be back")
            assert "x 42" in home.run("busctl", "--user", "call", f"org.browseruse.Port{daemon.port}", OBJECT,
                                      INTERFACE, "Evaluate", "sa{sv}", task.id, 1, "expression", "s", "kept").stdout


def test_a_handoff_is_shown_by_each_server_on_each_bus(new_daemon, home, display):
    dunst = Dunst(home, display)
    with session_bus(home):
        daemon = new_daemon()
        handoff = background(daemon.task().call, "handoff", message="Please")
        for _ in range(2):
            with running(["dunst"], env=home.environment(dunst.env), stderr=subprocess.DEVNULL):
                dunst.awaits(1)
        daemon.process.send_signal(signal.SIGSTOP)  # so that the next server is there first
    with session_bus(home), dunst.running():
        daemon.process.send_signal(signal.SIGCONT)
        dunst.press("Done")
        assert handoff.result()["outcome"] == "done"


def test_only_the_bus_says_that_a_caller_has_left(bus, new_daemon, home):
    daemon = new_daemon()
    task, caller, other, name = daemon.task(), connect(home), connect(home), f"org.browseruse.Port{daemon.port}"
    plea = GLib.Variant("(sa{sv})", (task.id, {"message": GLib.Variant("s", "Please")}))
    pending = background(caller.call_sync, name, OBJECT, INTERFACE, "Handoff", plea, None, 0, 80000, None)

    def state():
        return other.call_sync(name, OBJECT, INTERFACE, "ListTasks", GLib.Variant("(a{sv})", ({},)), None, 0, -1,
                               None)[0]["tasks"][0]["state"]

    wait_until(lambda: state() == "busy")
    other.emit_signal(name, "/org/freedesktop/DBus", "org.freedesktop.DBus", "NameOwnerChanged",
                      GLib.Variant("(sss)", (caller.get_unique_name(), caller.get_unique_name(), "")))
    assert [state() for _ in range(5)] == ["busy"] * 5
    caller.close_sync(None)
    wait_until(lambda: state() == "idle" and pending.exception(), "the call to be cancelled")


def test_a_daemon_that_the_bus_started_ends_with_it(home):
    with session_bus(home):
        daemon = subprocess.Popen([BUILD / "browserused", "--port", "1"],
                                  env=home.environment({"DBUS_STARTER_BUS_TYPE": "session"}))
        wait_until(lambda: "Port1 " in home.run("busctl", "--user", "list").stdout, "the name")
    wait_until(lambda: daemon.poll() == 0, "the daemon to stop")


def clicks_in_a_window(daemon, pages):
    task = Task(daemon, "shown")
    assert task.call("start", timeoutMs=80000)["browser"]["headless"] is False
    # With nothing to paint, Chromium holds back the page's first frame.
    task.snapshot(pages.add("<title>On screen</title><div role=button style='height: 50px' onclick='this.remove()'>"))
    assert task.act("click", role="button")["changed"]
    return task


def test_a_window_on_wayland(new_daemon, home, pages, engine):
    with compositor(home) as name:
        daemon = new_daemon(f"[browser]\ntype = {engine}\n", env={"WAYLAND_DISPLAY": name})
        task = clicks_in_a_window(daemon, pages)
        assert task.js("[screen.width, screen.height]") == [1024, 640]  # the compositor's
        daemon.stop()


def test_a_window_needs_a_display(daemon):
    with refused("UNSUPPORTED", "no display", "DISPLAY"):
        daemon.task(headless=False)


def window_on_top(home, display):
    names = home.run("xdotool", "search", "--onlyvisible", "--class", "chromium|firefox", "getwindowname", "%@",
                     env={"DISPLAY": display}).stdout
    return names.rstrip().rpartition("\n")[2]


@pytest.fixture
def viewer_page(home):
    """Gives the page that a stand-in for xdg-open was given last, and its cgroup."""
    opener, opened = home.path / "bin/xdg-open", home.path / "opened"
    opener.parent.mkdir()
    opener.write_text(f'#!/bin/sh\ncat "$1" /proc/self/cgroup >{opened}\n')
    opener.chmod(0o755)
    opened.touch()
    home.env["PATH"] = f"{opener.parent}:{os.environ['PATH']}"
    return opened.read_text


def test_a_window_and_a_notification_on_x11(bus, new_daemon, home, pages, engine, viewer_page):
    with x_server() as display, Dunst(home, display).running() as dunst:
        daemon = new_daemon(f"[browser]\ntype = {engine}\n", env={"DISPLAY": display})
        task = clicks_in_a_window(daemon, pages)
        wait_until(lambda: "On screen" in window_on_top(home, display), "the window")

        handoff = background(task.call, "handoff", message="Please sign in")
        if engine == "firefox":
            dunst.press("Open the viewer")
            wait_until(viewer_page, "the viewer")
        else:
            daemon.task().snapshot(pages.add("<title>In front</title>"))
            wait_until(lambda: "In front" in window_on_top(home, display), "the other task to cover it")
            dunst.press("Show the tab")
            wait_until(lambda: "On screen" in window_on_top(home, display), "the tab to be raised")
        dunst.press("Done")
        assert handoff.result()["outcome"] == "done"
        dunst.awaits(0)
        daemon.stop()


def test_a_notification_opens_the_viewer_and_is_withdrawn(bus, viewer_page, new_daemon, home, display):
    daemon = new_daemon()
    task = daemon.task()
    with Dunst(home, display).running() as dunst:
        handoff = background(task.call, "handoff", message="<b>Sign in</b> & <a href='x'>go</a> &amp;")
        dunst.press("Open the viewer")
        wait_until(lambda: f"http://127.0.0.1:{daemon.port}/#" in viewer_page(), "the viewer")
        dunst.awaits(1)
        task.call("cancel")
        assert handoff.exception().code == "CANCELLED"
        dunst.awaits(0)
        assert dunst.last_body() == "&lt;b&gt;Sign in&lt;/b&gt; &amp; &lt;a href='x'&gt;go&lt;/a&gt; &amp;amp;"

        background(task.call, "handoff", message="Again")
        dunst.awaits(1)
        daemon.stop()
        dunst.awaits(0)


@pytest.mark.managed
def test_under_the_user_manager(home, viewer_page):
    """A reload tells of a bad file, a silent manager holds nothing up, a display that comes later is found, and the
    viewer opens outside the unit."""
    unit, ini = "browseruse@10049", Path.home() / ".config/browseruse/10049.conf"
    install_user()
    run("systemctl", "--user", "mask", "dunst")  # else the browser has the bus start one, which lacks our menu
    run("systemctl", "--user", "start", unit)
    ini.write_text("[browser]\nheadles = true\n")
    run("systemctl", "--user", "reload", unit, status=1)
    wait_until(lambda: f"reload failed: {ini}:2" in run("systemctl", "--user", "status", unit), "the status")
    ini.write_text("[browser]\nviewport = 700x500\n")
    run("systemctl", "--user", "reload", unit)
    wait_until(lambda: "reload failed" not in run("systemctl", "--user", "show", "-p", "StatusText", unit))

    manager = int(run("pgrep", "--oldest", "--exact", "systemd"))
    os.kill(manager, signal.SIGSTOP)
    assert "waiting for the user manager" in run("browserusectl", "start", "--timeout-ms", 200, status=1)
    os.kill(manager, signal.SIGCONT)

    assert "import-environment" in run("browserusectl", "start", "--headful", status=1)
    with x_server() as display:
        run("systemctl", "--user", "set-environment", f"DISPLAY={display}")
        run("browserusectl", "open", "data:text/html,<title>Late</title>")
        assert run("browserusectl", "evaluate", "innerWidth") == "700\n"
        wait_until(lambda: "Late" in window_on_top(home, display), "the window")
        run("systemctl", "--user", "stop", unit)

        run("systemctl", "--user", "set-environment", f"PATH={home.env['PATH']}")
        run("systemctl", "--user", "start", unit)
        run("systemctl", "--user", "unset-environment", "DISPLAY")
        assert "no display" in run("browserusectl", "start", "--headful", status=1)

        with Dunst(home, display, os.environ["DBUS_SESSION_BUS_ADDRESS"]).running() as dunst:
            run("browserusectl", "start")
            handoff = background(run, "browserusectl", "handoff", "Please")
            dunst.press("Open the viewer")
            wait_until(lambda: "/run-" in viewer_page(), "the viewer, in a unit of its own")
            dunst.press("Done")
            assert "outcome: done" in handoff.result()
    run("systemctl", "--user", "stop", unit)
