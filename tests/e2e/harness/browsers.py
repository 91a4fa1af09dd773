"""Browsers that the service did not start, stand-ins for those that cannot be installed, and a site to sign in to."""

import json
import os
import shlex
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from .support import PATIENCE, wait_until

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class StandIn:
    """A program on the home's PATH that records its arguments, runs `before`, and then becomes Chromium."""

    def __init__(self, home, name, before=""):
        self.path = home.path / "bin" / name
        self.record = self.path.with_name(name + ".arguments")
        self.path.parent.mkdir(exist_ok=True)
        self.path.write_text(f"""#!/bin/sh
printf '%s\\n' "$@" >{shlex.quote(str(self.record))}
{before}
exec {CHROMIUM} {' '.join(QUIET)} "$@"
""")
        self.path.chmod(0o755)
        home.env["PATH"] = f"{self.path.parent}:{os.environ['PATH']}"

    @property
    def arguments(self):
        return self.record.read_text().splitlines()


class Gate:
    """Holds a stand-in at the line `script` until it is opened."""

    def __init__(self, home):
        self.reached, self.opened = home.path / "gate-reached", home.path / "gate-opened"
        self.script = f"touch {self.reached}; until [ -e {self.opened} ]; do sleep .02; done"

    def await_arrival(self):
        wait_until(self.reached.exists, "the browser to be launched")

    def open(self):
        self.opened.touch()


def browser_pid(profile):
    """The process that holds a profile."""
    return int(os.readlink(Path(profile) / "SingletonLock").rpartition("-")[2])


def browser_processes(home, daemon):
    return [pid for pid in home.processes() if not daemon.process or pid != daemon.process.pid]


@contextmanager
def running(command, stop=signal.SIGTERM, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.send_signal(stop)
            process.wait(PATIENCE)


@contextmanager
def x_server():
    """Gives the name of a new display."""
    with running(["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"],
                 stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield ":" + server.stdout.readline().decode().strip()


@contextmanager
def plain_chromium(home, directory, *args, env=None):
    """Chromium as a person would run it; headless unless env names a display."""
    command = [CHROMIUM, f"--user-data-dir={directory}", "--no-first-run", "--password-store=basic", *QUIET,
               *["--no-sandbox"] * (os.geteuid() == 0), *["--headless"] * ("DISPLAY" not in (env or {})), *args]
    with running(command, signal.SIGHUP, env=home.environment(env), stdout=subprocess.DEVNULL,
                 stderr=subprocess.DEVNULL) as process:
        yield process


def debugging_port(directory):
    """The port and the path that a browser has announced in its data directory."""
    file = Path(directory) / "DevToolsActivePort"
    return wait_until(lambda: file.exists() and len(lines := file.read_text().split()) == 2 and lines,
                      "the debugging port")


class Site:
    """Knows a visitor by a lasting cookie, a session cookie and local storage."""

    PAGE = """<title>Site</title><script>
        const query = new URLSearchParams(location.search);
        if (query.has("as")) localStorage.user = query.get("as");
        fetch("%s?stored=" + (localStorage.user ?? "")).then(() => query.has("close") && window.close());
    </script>"""

    def __init__(self, pages):
        self.pages = pages
        self.beacon = urlsplit(pages.add("")).path + "/"
        pages.add("", self.beacon)
        self.url = pages.route(self.respond)

    def respond(self, handler):
        body = (self.PAGE % self.beacon).encode()
        handler.send_response(200)
        for user in parse_qs(urlsplit(handler.path).query).get("as", []):
            handler.send_header("Set-Cookie", f"lasting={user}; Path=/; Max-Age=86400")
            handler.send_header("Set-Cookie", f"session={user}; Path=/")
        handler.send_header("Content-Type", "text/html")
        handler.send_header("Content-Length", len(body))
        handler.end_headers()
        handler.wfile.write(body)

    @property
    def visits(self):
        """Who the site took each visitor for."""
        def identify(request):
            cookies = dict(pair.split("=") for pair in request.headers.get("Cookie", "").split("; ") if pair)
            return cookies.get("lasting"), cookies.get("session"), request.path.partition("=")[2] or None

        return [identify(request) for request in self.pages.seen(self.beacon)]

    def visit(self, task, query=""):
        before = len(self.visits)
        task.act("navigate", url=self.url + query)
        return wait_until(lambda: self.visits[before:], "the page to report")[-1]

    def sign_in(self, task, user):
        assert self.visit(task, f"?as={user}") == (user,) * 3

    def sign_in_plainly(self, home, directory, user, *args, env=None):
        others = set(home.processes())
        with plain_chromium(home, directory, *args, f"{self.url}?as={user}", env=env):
            wait_until(lambda: (user,) * 3 in self.visits, "the sign-in")
        wait_until(lambda: set(home.processes()) <= others, "the helper that writes the cookies to end")


def fake_profile(directory, people=(("Default", "Person 1"),)):
    """A data directory with no more in it than what tells it for one."""
    for name, _ in people:
        (directory / name).mkdir(parents=True)
        (directory / name / "Preferences").write_text("{}")
    state = {"profile": {"info_cache": {name: {"name": shown} for name, shown in people}, "last_used": people[-1][0]}}
    (directory / "Local State").write_text(json.dumps(state))
    return directory
