"""One task through each front end. call() returns what the reply tells of the page, or raises Refused."""

import json
import re
import subprocess

from gi.repository import Gio, GLib

from harness import BUILD, PATIENCE, Refused
from harness.daemon import INTERFACE, OBJECT, SANITIZER_REPORT
from harness.web import Web


def refusal(code, status, message):
    return Refused({"error": {"code": code, "actionStatus": status, "message": message}})


def page_text(data):
    return data.get("diff") or data.get("text") or ""


def unwrap(envelope):
    if not envelope["ok"]:
        raise Refused(envelope)
    return page_text(envelope["data"])


class Front:
    def __init__(self, daemon, task):
        self.daemon, self.task = daemon, task

    def start(self):
        try:
            self.call("start", timeoutMs=PATIENCE * 900)
        except Refused as error:
            if error.code != "TASK_EXISTS":
                raise

    def close(self):
        pass


class Cli(Front):
    def call(self, method, **params):
        done = self.daemon.home.run(BUILD / "browserusectl", "--port", self.daemon.port, "--id", self.task, "--json",
                                    "call", method, json.dumps(params))
        return unwrap(json.loads(done.stdout))


class Http(Front):
    def __init__(self, daemon, task):
        super().__init__(daemon, task)
        self.web = Web.of(daemon)

    def call(self, method, **params):
        with self.web.post(method, self.task, **params) as response:
            return unwrap(json.load(response))


class DBus(Front):
    """The typed methods, through the session bus."""

    def __init__(self, daemon, task):
        super().__init__(daemon, task)
        flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
        self.bus = Gio.DBusConnection.new_for_address_sync(daemon.home.env["DBUS_SESSION_BUS_ADDRESS"], flags)

    def call(self, method, **params):
        typed = {name: GLib.Variant("i" if isinstance(value, int) else "s", value) for name, value in params.items()}
        try:
            return page_text(self.bus.call_sync(f"org.browseruse.Port{self.daemon.port}", OBJECT, INTERFACE,
                                                method.title(), GLib.Variant("(sa{sv})", (self.task, typed)), None,
                                                Gio.DBusCallFlags.NONE, PATIENCE * 1000).unpack()[0])
        except GLib.Error as error:
            found = re.search(r"org\.browseruse\.Error\.(\w+): \[(.*?)\] (.*)", error.message, re.S)
            if not found:
                raise
            raise refusal(re.sub(r"\B([A-Z])", r"_\1", found[1]).upper(), found[2], found[3]) from None

    def close(self):
        self.bus.close_sync()


class Mcp(Front):
    def __init__(self, daemon, task):
        super().__init__(daemon, task)
        self.server = subprocess.Popen([BUILD / "browserusectl", "--port", str(daemon.port), "mcp"], text=True,
                                       env=daemon.home.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       stderr=subprocess.PIPE)
        self.n_calls = 0
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={},
                 clientInfo={"name": "soak", "version": "1"})
        self.send(method="notifications/initialized")

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def ask(self, method, /, **params):
        self.n_calls += 1
        self.send(id=self.n_calls, method=method, params=params)
        reply = json.loads(self.server.stdout.readline())
        assert reply["id"] == self.n_calls, reply
        return reply["result"]

    def start(self):
        """The server looks after its task."""

    def call(self, method, **params):
        result = self.ask("tools/call", name=method, arguments=params)
        text = "\n".join(part["text"] for part in result["content"])
        # After a kill the server opens a new tab, and says so.
        if "Earlier refs are void" in text and "url" not in params:
            raise refusal("BROWSER_GONE", "not-started", text)
        if not result["isError"]:
            return text
        raise refusal(*re.search(r"([A-Z_]+) \[(not-started|completed|unknown)\]", text).groups(), text)

    def close(self):
        _, complaints = self.server.communicate(timeout=PATIENCE)
        assert self.server.returncode == 0 and not SANITIZER_REPORT.search(complaints), complaints


FRONTS = [Cli, DBus, Http, Mcp]
