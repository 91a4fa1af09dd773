"""The installed service under a real user manager, called with the desktop's own tools."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from gi.repository import Gio, GLib

from harness import BUILD, ROOT, wait_until
from harness.daemon import INTERFACE, OBJECT, SANITIZER_REPORT
from harness.managed import install_user, make, run, service_processes
from harness.task import find_ref

UNIT = "browseruse@10049"


def systemctl(*args, **options):
    return run("systemctl", "--user", *args, **options)


def show(name, unit=UNIT):
    return systemctl("show", "--value", "-p", name, unit).strip()


def journal(*matches):
    return [json.loads(line) for line in run("journalctl", "-q", "-o", "json", *matches).splitlines()]


def stop_cleanly(*units):
    systemctl("stop", *units)
    assert [show("Result", unit) for unit in units] == ["success"] * len(units)
    assert service_processes() == []
    assert not SANITIZER_REPORT.search(run("journalctl", "-q"))


def from_busctl(value):
    kind, data = value["type"], value["data"]
    return {key: from_busctl(member) for key, member in data.items()} if kind == "a{sv}" else data


def busctl(port, method, task, **params):
    words = [word for key, value in params.items() for word in (key, "i" if isinstance(value, int) else "s", value)]
    output = run("busctl", "--user", "--json=short", "--timeout=80", "call", f"org.browseruse.Port{port}", OBJECT,
                 INTERFACE, method, "sa{sv}", task, len(params) + 1, "timeoutMs", "u", 75000, *words, status=None)
    if not output.startswith("{"):
        return output
    return {key: from_busctl(value) for key, value in json.loads(output)["data"][0].items()}


def gdbus(port, method, task, **params):
    members = ", ".join(f"'{key}': <{json.dumps(value)}>" for key, value in {"timeoutMs": 75000, **params}.items())
    output = run("gdbus", "call", "--session", "--timeout=80", "--dest", f"org.browseruse.Port{port}", "--object-path",
                 OBJECT, "--method", f"{INTERFACE}.{method}", f"'{task}'", f"{{{members}}}", status=None)
    return GLib.Variant.parse(None, output, None, None).unpack()[0] if output.startswith("(") else output


@pytest.mark.managed
@pytest.mark.parametrize("tool", [busctl, pytest.param(gdbus, marks=pytest.mark.soak)])
def test_the_sidebar_walk_beside_a_second_instance(pages, tool):
    def call(method, port=10049, **params):
        reply = tool(port, method, "1001", **params)
        assert isinstance(reply, dict), reply
        return reply

    def sidebar_is_shown():
        return 'link "苍鹭"' in call("Snapshot")["text"]

    install_user()
    systemctl("start", UNIT, "browseruse@10050")
    for port in 10049, 10050:
        call("Start", port)
        call("Snapshot", port, url=pages.url("blog.html"))
        call("Evaluate", port, expression=f"document.cookie = 'from{port}=1; max-age=999'")

    page = call("Snapshot", url=pages.url("blog.html"))
    assert page["title"] == "河边笔记" and sidebar_is_shown()
    button = find_ref(page["text"], "button", "切换侧边栏")
    call("Act", kind="click", ref=button)
    assert not sidebar_is_shown()
    call("Act", kind="click", ref=button)
    assert sidebar_is_shown()
    call("Act", kind="resize", width=800, height=600)
    assert not sidebar_is_shown()
    assert 'link "苍鹭"' in call("Snapshot", 10050)["text"]

    call("Act", kind="navigate", url=pages.url("blog.html?again"))
    refusal = tool(10049, "Act", "1001", kind="click", ref=button)
    assert "[not-started] " in refusal
    assert tool is busctl or "org.browseruse.Error.StaleElement" in refusal
    assert run("browserusectl", "--id", "1001", "click", button, status=1).startswith("STALE_ELEMENT")

    for port in 10049, 10050:
        assert call("Evaluate", port, expression="document.cookie")["result"] == f"from{port}=1"
    stop_cleanly(UNIT, "browseruse@10050")


@pytest.mark.managed
@pytest.mark.soak_on_firefox
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_open_starts_the_unit_whose_end_keeps_the_login_and_leaves_nothing(pages, browser):
    def sign_in(user):
        """Gives who was signed in before."""
        run("browserusectl", "open", pages.url("blog.html"), "--browser", browser, "--timeout-ms", 75000)
        return run("browserusectl", "evaluate", f"""{{ const before = document.cookie + ' ' + localStorage.user;
            document.cookie = 'user={user}; max-age=999'; localStorage.user = '{user}'; before }}""").strip()

    def has_stray():
        return "sleep 999" in run("ps", "-e", "-o", "args=")

    install_user()
    wrapper, program = Path.home() / "wrapper", shutil.which(browser) or shutil.which(browser + "-esr")
    wrapper.write_text(f'#!/bin/sh\nsetsid -f sleep 999 <&- >&- 2>&- 3>&- 4>&-\nexec {program} "$@"\n')
    wrapper.chmod(0o755)
    (Path.home() / ".config/browseruse/10049.conf").write_text(f"[{browser}]\npath = {wrapper}\n")
    sign_in("ada")
    assert show("ActiveState") == "active" and has_stray()
    wait_until(lambda: re.search(rf"(?i){browser}.*\b1 task", show("StatusText")), "the status line")
    stop_cleanly(UNIT)
    assert not has_stray()

    assert sign_in("bob") == "user=ada ada"
    systemctl("kill", "--kill-whom=main", "--signal=KILL", UNIT)
    wait_until(lambda: (show("NRestarts"), show("ActiveState")) == ("1", "active"), "the restart")
    assert len(service_processes()) == 1 and not has_stray()

    assert sign_in("eve") == "user=bob bob"
    stop_cleanly(UNIT)
    assert "ExecStopPost" in run("env", "SERVICE_RESULT=success", "browserused", "--sweep", status=2)


@pytest.mark.managed
def test_open_spawns_the_daemon_where_the_unit_is_not_installed():
    run(BUILD / "browserusectl", "open", "about:blank")
    assert show("LoadState") == "not-found"
    assert "org.browseruse.Port10049" in run("busctl", "--user", "list")


@pytest.mark.managed
def test_the_journal_gets_fields_and_no_typed_text():
    install_user()
    systemctl("start", UNIT)
    run("browserusectl", "--id", "absent", "fill", "e1", "hunter2", status=1)
    entry, = wait_until(lambda: journal("BROWSERUSE_TASK=absent"), "the entry")
    fields = [entry[f"BROWSERUSE_{name}"] for name in ("PORT", "COMMAND", "RESULT")]
    assert fields == ["10049", "fill", "TASK_NOT_FOUND"]
    assert "hunter2" not in json.dumps(journal())


@pytest.mark.managed
def test_the_watchdog_is_fed_and_replaces_a_frozen_daemon():
    install_user()
    assert show("Restart") == "on-failure" and "WatchdogSec=" in systemctl("cat", UNIT)
    dropin = Path.home() / ".config/systemd/user/browseruse@.service.d/quick.conf"
    dropin.parent.mkdir()
    dropin.write_text("[Service]\nWatchdogSec=12\nWatchdogSignal=SIGKILL\n")
    systemctl("daemon-reload")
    systemctl("start", UNIT)

    first, fed = show("MainPID"), show("WatchdogTimestampMonotonic")
    wait_until(lambda: show("WatchdogTimestampMonotonic") != fed, "a sign of life")
    assert show("MainPID") == first

    os.kill(int(first), signal.SIGSTOP)
    wait_until(lambda: show("MainPID") not in (first, "0") and show("ActiveState") == "active", "the restart")
    run("browserusectl", "list-tasks")


@pytest.mark.managed
def test_a_bad_configuration_fails_the_unit_with_its_reason():
    install_user()
    (Path.home() / ".config/browseruse/10049.conf").write_text("[browser]\nheadless = perhaps\n")
    assert "10049.conf:2" in run("browserusectl", "open", "about:blank", status=3)
    assert (show("ActiveState"), show("NRestarts")) == ("failed", "0")


@pytest.mark.managed("root")
def test_the_system_bus_admits_root_and_the_group_only(tmp_path, pages):
    def as_user(*groups):
        return ["setpriv", "--reuid=nobody", "--regid=nogroup", f"--groups={','.join(['nogroup', *groups])}"]

    # These mounts, like /run, are the namespace's own.
    (tmp_path / "group").write_text(Path("/etc/group").read_text() + "browseruse:x:61234:\n")
    run("mount", "--bind", tmp_path / "group", "/etc/group")
    make("install", f"DESTDIR={tmp_path}", "PREFIX=/usr")
    run("mount", "--bind", tmp_path / "usr/share/dbus-1/system.d", "/usr/share/dbus-1/system.d")
    os.mkdir("/run/dbus")
    run("dbus-daemon", "--system", "--fork")

    ctl = [BUILD / "browserusectl", "--system"]
    assert "No system instance" in run(*ctl, "list-tasks", status=3)
    daemon = subprocess.Popen([BUILD / "browserused", "--system"])
    wait_until(lambda: "org.browseruse.Port10049" in run("busctl", "list"), "the name")

    assert "切换侧边栏" in run(*as_user("browseruse"), *ctl, "open", pages.url("blog.html"))
    assert "河边笔记" in run("busctl", "call", "org.browseruse.Port10049", OBJECT, INTERFACE, "Snapshot", "sa{sv}",
                         "default", 0, "--json=short")
    assert "POLICY_DENIED" in run(*as_user(), *ctl, "snapshot", status=1)
    for words in ["start", "--endpoint", "ws://127.0.0.1:1"], ["start", "--profile", "user"], ["login"], \
            ["start", "--user-data-dir", tmp_path], ["profile", "clone", "x", tmp_path]:
        assert "POLICY_DENIED" in run(*ctl, "--id", "other", *words, status=1)

    # A broadcast would reach every user, so a match alone brings no events.
    bus, heard = Gio.bus_get_sync(Gio.BusType.SYSTEM), []
    bus.signal_subscribe(None, INTERFACE, "Progress", None, None, 0, lambda *args: heard.append(args[-1][2]["name"]))
    bus.flush_sync()
    run(*ctl, "list-tasks")
    bus.call_sync("org.browseruse.Port10049", OBJECT, INTERFACE, "Subscribe", None, None, 0, -1, None)
    run(*ctl, "get-config")
    wait_until(lambda: not GLib.MainContext.default().iteration(False) and heard, "a signal")
    assert set(heard) == {"get_config"}
    bus.set_exit_on_close(False)
    daemon.terminate()
    assert daemon.wait() == 0


def test_install_honours_prefix_and_destdir(tmp_path):
    make("install", f"DESTDIR={tmp_path}/a b", "PREFIX=/opt/x")
    prefix = tmp_path / "a b/opt/x"
    assert run(prefix / "bin/browserused", "--version").startswith("browserused ")
    assert run(prefix / "bin/browserusectl", "--version").startswith("browserusectl ")
    unit = (prefix / "lib/systemd/user/browseruse@.service").read_text()
    assert 'ExecStart="/opt/x/bin/browserused" --port %i' in unit


def test_the_demo_walks_through_and_leaves_nothing(home, pages):
    (home.path / "tmp").mkdir()
    walk = home.run(ROOT / "tests/demo", BUILD, env={"TMPDIR": home.path / "tmp"})
    assert walk.returncode == 0 and "STALE_ELEMENT" in walk.stdout, walk.stdout + walk.stderr

    other = home.run(ROOT / "tests/demo", BUILD, env={"TMPDIR": home.path / "tmp", "URL": pages.add("<h1>Other</h1>")})
    assert other.returncode == 0 and 'heading "Other"' in other.stdout, other.stdout + other.stderr
    assert list((home.path / "tmp").iterdir()) == []
