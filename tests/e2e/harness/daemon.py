import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from gi.repository import Gio, GLib

from .support import BUILD, PATIENCE, free_port, wait_until
from .task import Refused, Task

OBJECT = "/org/browseruse/Instance1"
INTERFACE = "org.browseruse.Instance1"

QUIET_INI = """[chromium]
extraArgs = --disable-background-networking --disable-component-update --disable-sync --disable-quic
"""

# Firefox has no switch for its own traffic, but without names it finds no server. localhost needs no look-up.
QUIET_PREFERENCES = 'pref("network.dns.disabled", true);'

SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|runtime error:")


class Home:
    """A user's directories and environment, with no display and no bus. The path is short, for sockets' sake."""

    def __init__(self):
        self.path = Path(tempfile.mkdtemp(prefix="bu-"))
        self.config = self.path / ".config/browseruse"
        self.runtime = self.path / "run"
        self.config.mkdir(mode=0o700, parents=True)
        self.runtime.mkdir(mode=0o700)
        (self.config / "browseruse.conf").write_text(QUIET_INI)
        self.env = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.path),
            "XDG_RUNTIME_DIR": str(self.runtime),
            "MOZ_DEFAULT_PREFS": QUIET_PREFERENCES,
            "UBSAN_OPTIONS": "print_stacktrace=1",
        }

    def run(self, *command, env=None, **options):
        """Runs a program as this user would. A variable that is None is unset."""
        done = subprocess.run([str(word) for word in command], env=self.environment(env), capture_output=True,
                              text=True, timeout=PATIENCE, **{"input": "", **options})
        assert not SANITIZER_REPORT.search(done.stderr), done.stderr
        return done

    def environment(self, changes):
        return {name: str(value) for name, value in {**self.env, **(changes or {})}.items() if value is not None}

    def ctl(self, *args, status=0, **options):
        """Runs browserusectl and checks its exit status."""
        done = self.run(BUILD / "browserusectl", *args, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def processes(self):
        """The ids of the processes that live here. Chromium overwrites its environment, but names its profile."""
        def lives_here(process):
            try:
                return bytes(self.path) in (process / "environ").read_bytes() + (process / "cmdline").read_bytes()
            except OSError:
                return False

        return [int(process.name) for process in Path("/proc").glob("[0-9]*") if lives_here(process)]

    def remove(self, patience=PATIENCE):
        try:
            wait_until(lambda: not self.processes(), f"the processes of {self.path} to end", patience)
        finally:
            for pid in self.processes():
                os.kill(pid, signal.SIGKILL)
            shutil.rmtree(self.path, ignore_errors=True)


class Daemon:
    """A browserused, called through its private socket. ini becomes its PORT.conf."""

    def __init__(self, home, ini=None, env=None, port=None, args=()):
        self.home, self.env, self.args = home, env or {}, args
        self.port = port or free_port()
        self.socket = home.runtime / f"browseruse/{self.port}/bus"
        self.log_path = home.path / f"daemon-{self.port}.log"
        self.process = self.connection = self.notifications = None
        self.numbers = itertools.count(1)
        if ini is not None:
            (home.config / f"{self.port}.conf").write_bytes(ini.encode() if isinstance(ini, str) else ini)

    def launch(self):
        """Runs the daemon, without waiting for it."""
        self.notifications = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.notifications.bind("")
        env = {"NOTIFY_SOCKET": "@" + self.notifications.getsockname()[1:].decode(), **self.env}
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen([BUILD / "browserused", "--port", str(self.port), *self.args],
                                            env=self.home.environment(env), stdin=subprocess.DEVNULL, stdout=log,
                                            stderr=log)

    def start(self):
        self.launch()
        self.notifications.settimeout(0.05)
        wait_until(self.is_ready, "the daemon to be ready")
        # Unread notifications would fill the socket and block the daemon.
        self.notifications.close()
        self.connection = self.connect()
        return self

    def is_ready(self):
        assert self.process.poll() is None, f"the daemon exited with {self.process.returncode}:\n{self.log}"
        try:
            return b"READY=1" in self.notifications.recv(4096)
        except TimeoutError:
            return False

    def connect(self):
        return Gio.DBusConnection.new_for_address_sync(
            f"unix:path={self.socket}", Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT, None, None)

    def stop(self, how=signal.SIGTERM):
        """Fails on a crash, a leak or any other report of a sanitizer."""
        process, self.process = self.process, None
        if not process:
            return
        process.send_signal(how)
        try:
            status = process.wait(PATIENCE)
        finally:
            process.kill()
        assert status == (-how if how == signal.SIGKILL else 0) and not SANITIZER_REPORT.search(self.log), self.log

    def restart(self, how=signal.SIGTERM):
        self.stop(how)
        return self.start()

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def dbus(self, member, signature, *args, fds=(), connection=None):
        """Calls any method of the object, and returns its one result."""
        files = Gio.UnixFDList()
        for fd in fds:
            files.append(fd)
        reply, _ = (connection or self.connection).call_with_unix_fd_list_sync(
            None, OBJECT, INTERFACE, member, GLib.Variant(f"({signature})", args), None, Gio.DBusCallFlags.NONE,
            PATIENCE * 1000, files if fds else None, None)
        return reply.unpack()[0]

    def send(self, envelope, fds=()):
        """Sends an envelope, or any text in place of one, and returns the reply's."""
        text = envelope if isinstance(envelope, str) else json.dumps(envelope)
        if fds:
            return json.loads(self.dbus("CallWithFiles", "sah", text, range(len(fds)), fds=fds))
        return json.loads(self.dbus("Call", "s", text))

    def call(self, method, task_id=None, /, fds=(), **params):
        """Returns the reply's data, or raises Refused. Parameters that are None are left out."""
        params = {name: value for name, value in params.items() if value is not None}
        reply = self.send({"id": task_id, "method": method, "params": params}, fds)
        if not reply["ok"]:
            raise Refused(reply)
        return reply["data"]

    def task(self, task_id=None, **params):
        """Starts a task."""
        task = Task(self, task_id or f"test{next(self.numbers)}")
        task.call("start", **{"timeoutMs": PATIENCE * 900, **params})  # a busy machine is slow to launch a browser
        return task

    def ctl(self, *args, **options):
        return self.home.ctl("--port", self.port, *args, **options)
