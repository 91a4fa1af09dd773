"""The parts of a desktop session: its bus, a compositor, a notification daemon, and programs that listen."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

from gi.repository import Gio

from .browsers import running
from .support import ROOT, wait_until


@contextmanager
def session_bus(home):
    """Gives the process of a bus, in the place where the home's programs look for it."""
    with running(["dbus-daemon", "--session", "--print-address", f"--address=unix:path={home.runtime}/bus"],
                 stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env={"XDG_DATA_DIRS": "/nonexistent"}) as bus:
        bus.stdout.readline()
        yield bus


def connect(home):
    flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
    return Gio.DBusConnection.new_for_address_sync(f"unix:path={home.runtime}/bus", flags, None, None)


def record_signals(connection):
    """A list that grows by (member, arguments) for each signal that reaches the connection."""
    def record(_, message, incoming):
        if incoming and message.get_message_type() == Gio.DBusMessageType.SIGNAL:
            heard.append((message.get_member(), message.get_body().unpack()))
        return message

    heard = []
    connection.add_filter(record)
    return heard


@contextmanager
def documented_client(output, changes, prefix=(), env=None):
    """Runs the program in docs/desktop.md, with some words replaced."""
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs/desktop.md").read_text(), re.S)[1]
    for old, new in changes.items():
        source = source.replace(old, str(new))
    with output.open("w") as file, running([*prefix, sys.executable, "-c", source], stdout=file, env=env):
        yield


@contextmanager
def compositor(home):
    """Gives the name of a new Wayland display."""
    with running(["weston", "--backend=headless-backend.so", "--shell=kiosk-shell.so", "--socket=wayland-test",
                  "--no-config"], env=home.env, stderr=subprocess.DEVNULL):
        wait_until((home.runtime / "wayland-test").exists, "the compositor")
        yield "wayland-test"


class Dunst:
    """Its menu is a script that chooses the button which press() names."""

    def __init__(self, home, display, bus=None):
        self.home, self.choice = home, home.path / "choice"
        self.env = {"DISPLAY": display, "DBUS_SESSION_BUS_ADDRESS": bus or f"unix:path={home.runtime}/bus"}

    @contextmanager
    def running(self):
        config = self.home.path / "dunstrc"
        config.write_text(f"[global]\nmarkup = full\nwidth = 500\ndmenu = grep -m1 -F -f {self.choice}\n")
        with running(["dunst", "-config", config], env=self.home.environment(self.env), stderr=subprocess.DEVNULL):
            self.awaits(0)
            yield self

    def control(self, *words):
        return self.home.run("dunstctl", *words, env=self.env).stdout.strip()

    def awaits(self, n):
        wait_until(lambda: self.control("count", "displayed") == str(n), f"{n} notifications")

    def press(self, label):
        self.awaits(1)
        self.choice.write_text(label + "\n")
        self.control("context")

    def last_body(self):
        return json.loads(self.control("history"))["data"][0][0]["body"]["data"]
