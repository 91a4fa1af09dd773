"""Installing, upgrading and removing, in a throwaway copy of the machine with systemd as its PID 1."""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from harness import BUILD, PATIENCE, ROOT, wait_until
from harness.browsers import running, x_server
from harness.daemon import INTERFACE, OBJECT, SANITIZER_REPORT
from harness.managed import INSIDE, install_user, make, run, service_processes
from harness.task import find_ref

NAME = "org.browseruse.Port10049"
UNIT = "browseruse@10049"
LOGIN = "document.cookie = 'lasting=1; max-age=999'; document.cookie = 'session=1'"


class User:
    def __init__(self, name, *groups):
        run("useradd", "--create-home", "--groups", ",".join(groups), name)
        self.name, self.home, uid = name, Path("/home", name), run("id", "-u", name).strip()
        self.manager = f"user@{uid}"
        self.prefix = ["setpriv", f"--reuid={name}", f"--regid={name}", "--init-groups", "env", "-C", self.home,
                       f"HOME={self.home}", f"XDG_RUNTIME_DIR=/run/user/{uid}",
                       f"DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/{uid}/bus"]

    def __call__(self, *command, **options):
        return run(*self.prefix, *command, **options)

    def log_in(self):
        run("loginctl", "enable-linger", self.name)
        run("systemctl", "start", self.manager)
        self("systemctl", "--user", "start", "dbus")


def snapshot(bus, url, name=NAME):
    """The one call that a new user makes."""
    return ["gdbus", "call", bus, "--timeout=80", "--dest", name, "--object-path", OBJECT, "--method",
            f"{INTERFACE}.Snapshot", "default", f"{{'url': <'{url}'>, 'timeoutMs': <75000>}}"]


def show(name, unit=UNIT):
    return run("systemctl", "show", "--value", "-p", name, unit).strip()


@pytest.fixture
def hide_checkout():
    """Pages that a test adds stay, since they are served from memory."""
    yield lambda: run("mount", "-t", "tmpfs", "tmpfs", ROOT)
    if INSIDE and ROOT.is_mount():
        run("umount", ROOT)


@pytest.fixture
def package():
    version = run(BUILD / "browserused", "--version").split()[1]
    path = BUILD / f"browseruse_{version}_{run('dpkg', '--print-architecture').strip()}.deb"
    if not INSIDE:
        run("make", "-C", ROOT, "deb", f"BUILD={BUILD}", patience=900)
        run("lintian", "--allow-root", "--display-info", "--fail-on=error,warning,info", path)
    return path


@pytest.mark.managed("machine")
def test_the_package_from_install_to_purge(package, pages, hide_checkout):
    def cookies(*ctl):
        ada(*ctl, "open", url)
        return ada(*ctl, "evaluate", "document.cookie.split('; ').sort().join()").strip()

    url, settings = pages.add("<h1>Hello</h1>"), Path("/etc/browseruse/browseruse.conf")
    own, system = ["browserusectl"], ["browserusectl", "--system"]
    package = shutil.copy(package, "/root")
    hide_checkout()
    ada = User("ada")
    ada.log_in()

    run("dpkg", "--install", package)
    assert 'heading "Hello"' in ada(*snapshot("--session", url))
    assert ada("systemctl", "--user", "is-active", UNIT) == "active\n"

    run("usermod", "--append", "--groups", "browseruse", "ada")
    assert 'heading "Hello"' in ada(*snapshot("--system", url))
    for ctl in own, system:
        ada(*ctl, "evaluate", LOGIN)

    settings.write_text("[browser]\nidleMinutes = 7\n")
    old = show("MainPID")
    run("dpkg", "--install", package)
    assert show("MainPID") not in (old, "0") and "idleMinutes = 7" in settings.read_text()
    assert cookies(*own) == cookies(*system) == "lasting=1,session=1"

    run("dpkg", "--remove", "browseruse")
    assert settings.exists() and service_processes() == []
    run("dpkg", "--purge", "browseruse")
    assert not settings.exists()
    run("dpkg", "--install", package)
    assert cookies(*own) == cookies(*system) == "lasting=1,session=1"


def assert_sandboxed(pattern):
    """A page's process has namespaces and a system call filter beyond those of the unit."""
    def confinement(pid):
        filters = re.search(r"Seccomp_filters:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
        return filters, os.readlink(f"/proc/{pid}/ns/user"), os.readlink(f"/proc/{pid}/ns/net")

    def of_page():
        with suppress(OSError):  # that of the tab's first, blank page has just ended
            return confinement(run("pgrep", "--oldest", "--full", "--", pattern).strip())

    assert all(a != b for a, b in zip(wait_until(of_page, "a page's process"), confinement(show("MainPID"))))


@pytest.mark.managed("machine")
def test_an_installation_from_source_serves_a_member(pages, hide_checkout):
    make("install")
    hide_checkout()
    url, ctl = pages.add("<input type=file aria-label=File>"), ["browserusectl", "--system"]
    ada = User("ada", "browseruse")
    ada.log_in()
    assert "File" in ada(*snapshot("--session", url))
    ada("systemctl", "--user", "stop", UNIT)
    (ada.home / "note.txt").write_text("from Ada")

    for browser, page_process in ("chromium", "--type=renderer"), ("firefox", "-contentproc .* tab$"):
        page = ada(*ctl, "open", url, "--browser", browser, "--timeout-ms", 75000)
        assert_sandboxed(page_process)
        ada(*ctl, "upload", find_ref(page, "button", "File"), "note.txt")
        assert ada(*ctl, "evaluate", "document.querySelector('input').files[0].text()") == "from Ada\n"
        ada(*ctl, "screenshot", "-o", f"{browser}.png")
        assert (ada.home / f"{browser}.png").read_bytes().startswith(b"\x89PNG")
        if browser == "chromium":
            ada(*ctl, "evaluate", f"{LOGIN}; localStorage.user = 'ada'")
            run("systemctl", "kill", "--kill-whom=main", "--signal=KILL", UNIT)
            wait_until(lambda: (show("NRestarts"), show("ActiveState")) == ("1", "active"), "the restart")
            assert len(service_processes()) == 1
            ada(*ctl, "open", url, "--timeout-ms", 75000)
            assert ada(*ctl, "evaluate", "document.cookie.split('; ').length + localStorage.user") == "2ada\n"
        ada(*ctl, "close", "--close-browser")

    assert run("ps", "-o", "user:20=", show("MainPID")).strip() == "browseruse"
    assert "Permission denied" in ada("ls", "/var/lib/browseruse/10049", status=2)
    assert len(list(Path("/var/lib/browseruse/10049/.config/browseruse/profiles").glob("*-10049"))) == 2
    assert "infinity" not in (show("MemoryMax", show("Slice")), show("TasksMax", show("Slice")))
    run("systemd-analyze", "security", "--threshold=30", f"{UNIT}.service")

    run("systemctl", "start", "browseruse@10050.socket")
    request = ["curl", "-s", "http://127.0.0.1:10050/command", "--json", '{"method": "list_tasks"}']
    assert not json.loads(ada(*request))["ok"]
    token = ada(*ctl, "--port", 10050, "token").strip()
    assert json.loads(ada(*request, "--oauth2-bearer", token))["ok"]

    settings = Path("/etc/browseruse/10049.conf")
    for text, status in ("[browser]\nidleMinutes = 7\n", 0), ("[browser]\nidleMinutes = soon\n", 1):
        settings.write_text(text)
        run("systemctl", "reload", UNIT, status=status)
        assert f"{settings}:2" in ada(*ctl, "get-config")

    run("umount", ROOT)
    make("uninstall")
    assert show("ActiveState") == "inactive" and not SANITIZER_REPORT.search(run("journalctl", "-q"))
    assert run("find", "/usr/local", "/etc/dbus-1", "-type", "f", "-ipath", "*browseruse*") == ""
    assert Path("/etc/browseruse/browseruse.conf").exists() and Path("/var/lib/browseruse/10049/.config").exists()


@pytest.mark.managed("machine")
def test_a_system_instance_outlives_a_restart_of_the_bus_socket():
    make("install")
    run("systemctl", "start", UNIT)
    daemon = show("MainPID")
    run("systemctl", "restart", "dbus.socket")
    run("gdbus", "wait", "--system", NAME)
    assert show("MainPID") == daemon
    run("systemctl", "stop", UNIT)


@pytest.mark.managed("machine")
def test_the_desktop_entry_opens_a_window_or_says_why_not():
    def launch():
        """The pipe stays open for as long as anything that the entry runs."""
        return subprocess.Popen([*ada.prefix, "gio", "launch", "/usr/local/share/applications/browseruse.desktop"],
                                stdout=subprocess.PIPE)

    make("install")
    ada = User("ada")
    ada.log_in()
    with x_server() as os.environ["DISPLAY"], running([*ada.prefix, "dunst"]):
        ada("gdbus", "wait", "--session", "org.freedesktop.Notifications")
        first = launch()
        run("xdotool", "search", "--sync", "--onlyvisible", "--class", "chromium")
        assert (ada.home / ".config/browseruse/profiles/chromium-10049/SingletonLock").is_symlink()
        launch().communicate(timeout=PATIENCE)
        wait_until(lambda: ada("dunstctl", "close") + ada("dunstctl", "count", "history") == "1\n", "a notification")
        assert "PROFILE_IN_USE" in ada("dunstctl", "history")

        ada("browserusectl", "shutdown")
        first.communicate(timeout=PATIENCE)
        assert [ada("dunstctl", "count", which) for which in ("waiting", "displayed")] == ["0\n"] * 2
        ada("systemctl", "--user", "stop", UNIT)


# Asks for the instance's signals in every way, and prints them up to one that root addresses to it.
LISTENER = f"""
from gi.repository import Gio, GLib

bus, loop = Gio.bus_get_sync(Gio.BusType.SYSTEM), GLib.MainLoop()
bus.signal_subscribe(None, None, None, None, None, 0,
                     lambda *signal: loop.quit() if signal[4] == "End" else print(signal[2], signal[4]))
try:
    bus.call_sync("{NAME}", "{OBJECT}", "{INTERFACE}", "Subscribe", None, None, 0, -1, None)
except GLib.Error:
    bus.flush_sync()
print(bus.get_unique_name(), flush=True)
loop.run()
"""


@pytest.mark.managed("machine")
def test_the_bus_policy_admits_members_to_this_service_alone(pages):
    def call(user, method, *arguments, name=NAME, path=OBJECT):
        return user("gdbus", "call", "--system", "--dest", name, "--object-path", path, "--method", method, *arguments,
                    status=None)

    make("install")
    member, stranger = User("ada", "browseruse"), User("bob")
    assert "AccessDenied" in stranger(*snapshot("--system", "about:blank"), status=1)
    assert show("ActiveState") == "inactive"
    assert "tasks" in call(member, f"{INTERFACE}.ListTasks", "{}")

    listeners = [subprocess.Popen([*user.prefix, "/usr/bin/python3", "-c", LISTENER], stdout=subprocess.PIPE, text=True)
                 for user in (member, stranger)]
    names = [listener.stdout.readline().strip() for listener in listeners]
    run(*snapshot("--system", pages.add("<title>Private</title>")))
    run("setpriv", "--reuid=browseruse", "--regid=browseruse", "--clear-groups",
        "busctl", "emit", OBJECT, INTERFACE, "Broadcast")
    stranger("busctl", "emit", f"--destination={names[0]}", OBJECT, INTERFACE, "Forged")
    task = re.search(rf"{OBJECT}/[\w/]+", call(member, "org.freedesktop.DBus.ObjectManager.GetManagedObjects"))[0]
    for name in names:
        run("busctl", "emit", f"--destination={name}", "/", "org.example.Test", "End")
    heard = [listener.communicate()[0] for listener in listeners]
    assert f"{OBJECT} Progress" in heard[0] and f"{OBJECT} InterfacesAdded" in heard[0]
    assert OBJECT not in heard[1] and "Broadcast" not in heard[0] and "Forged" not in heard[0]

    for path in OBJECT, task:
        for method in ["Properties.GetAll", ""], ["Introspectable.Introspect"], ["Peer.Ping"]:
            words = [f"org.freedesktop.DBus.{method[0]}", *(f"'{word}'" for word in method[1:])]
            assert call(member, *words, path=path).startswith("(")
            assert "AccessDenied" in call(stranger, *words, path=path)

    # The listener stands for any other service: nothing allows calls to it.
    other = subprocess.Popen(["/usr/bin/python3", "-c", LISTENER], stdout=subprocess.PIPE, text=True)
    assert "AccessDenied" in call(member, f"{INTERFACE}.ListTasks", "{}", name=other.stdout.readline().strip())
    other.terminate()
    assert "AccessDenied" in call(member, "org.freedesktop.DBus.RequestName", "org.browseruse.Port10050", "0",
                                  name="org.freedesktop.DBus", path="/org/freedesktop/DBus")


@pytest.mark.managed
def test_a_call_starts_what_install_user_has_installed(pages):
    install_user()
    call = snapshot("--session", pages.add("<h1>Hello</h1>"))
    assert 'heading "Hello"' in run(*call)
    run("systemctl", "--user", "reload", UNIT)
    run("systemctl", "--user", "stop", UNIT)

    # This bus has no systemd behind it. What it has started ends with it, and makes way for the next session.
    assert 'heading "Hello"' in run("dbus-run-session", "--", *call)
    wait_until(lambda: service_processes() == [], "the daemon's end")

    make("uninstall-user")
    assert "ServiceUnknown" in run(*call, status=1)
