"""browserusectl server and list: without systemd, under a user's manager, for the system, and through ssh."""

import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import BUILD, background, free_port, wait_until
from harness.browsers import running
from harness.daemon import INTERFACE, OBJECT, QUIET_INI
from harness.managed import make, run
from test_install import User


def data_of(output):
    return json.loads(output)["data"]


def call_on_bus(port, *options):
    return ["gdbus", "call", *options, "--dest", f"org.browseruse.Port{port}", "--object-path", OBJECT, "--method",
            f"{INTERFACE}.ListTasks", "{}"]


def test_a_spawned_daemon_is_managed(home, pages):
    def ctl(*words, **options):
        return home.ctl("--port", port, *words, **options)

    def status(status=0):
        return data_of(ctl("--json", "server", "status", status=status).stdout)

    port, ini = free_port(), home.config / "browseruse.conf"
    assert status(3)["state"] == "stopped" and home.ctl("list").stdout == "No instance runs.\n"
    assert "no log" in ctl("server", "logs", status=3).stderr
    ctl("server", "stop")
    ctl("server", "reload", status=3)
    assert home.processes() == []
    try:
        ctl("server", "start")
        first = status()
        ctl("server", "start")
        assert status() == first and (first["tasks"], first["browserRunning"]) == (0, False)

        ini.write_text("[browser]\nheadless = perhaps\n")
        assert "browseruse.conf:2" in ctl("server", "reload", status=1).stderr
        ini.write_text(QUIET_INI + "[browser]\nidleMinutes = 7\n")
        ctl("server", "reload")
        assert data_of(ctl("--json", "get-config").stdout)["settings"]["browser.idleMinutes"]["value"] == 7

        assert f"Instance {port} is ready" in data_of(ctl("--json", "server", "logs").stdout)["text"]
        assert ctl("server", "logs", "--lines", 1).stdout.count("\n") == 1
        with running([BUILD / "browserusectl", "--port", port, "server", "logs", "--follow"], env=home.env, text=True,
                     stdout=subprocess.PIPE) as follower:
            assert any("is ready" in line for line in follower.stdout)
            ctl("open", pages.url("blog.html"))
            assert any("is running" in line for line in follower.stdout)

        ctl("evaluate", "document.cookie = 'login=kept; max-age=999'")
        os.kill(first["pid"], signal.SIGSTOP)
        ctl("server", "restart")
        assert status()["pid"] != first["pid"]
        ctl("open", pages.url("blog.html"))
        assert ctl("evaluate", "document.cookie").stdout == "login=kept\n"
    finally:
        ctl("server", "stop")
    assert status(3)["state"] == "stopped"


def test_without_systemd_a_bus_activates_what_is_enabled(home):
    port, programs = free_port(), home.path / "a \"b' $c\\"
    programs.mkdir()
    home.env["XDG_DATA_HOME"] = str(home.path / "data")  # the bus would look up the account's real home
    for name in "browserusectl", "browserused":
        shutil.copy(BUILD / name, programs)
    with running(["dbus-daemon", "--session", "--print-address", f"--address=unix:path={home.runtime}/bus"],
                 env=home.env, text=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as bus:
        home.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        assert "does not start with" in home.run(programs / "browserusectl", "--port", port, "server", "enable").stdout
        assert home.ctl("list").stdout == "No instance runs.\n"
        answer = home.run(*call_on_bus(port, "--session"))
        home.ctl("--port", port, "server", "disable", "--now")
        assert "tasks" in answer.stdout, answer.stderr
        assert "ServiceUnknown" in home.run(*call_on_bus(port, "--session")).stderr


def test_a_start_outwaits_a_daemon_that_is_on_its_way_out(home):
    port = free_port()
    directory = home.runtime / f"browseruse/{port}"
    directory.mkdir(mode=0o700, parents=True)
    with (directory / "daemon.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        starting = background(home.ctl, "--port", port, "server", "start")
        wait_until((directory / "launch.lock").exists, "the client to find nobody")
    starting.result()
    home.ctl("--port", port, "server", "stop")


def test_list_shows_every_instance_beside_those_that_hang(home, new_daemon, pages):
    busy, idle, frozen = new_daemon(), new_daemon(), new_daemon()
    busy.task("a b").snapshot(pages.url("blog.html"))
    (home.runtime / "browseruse/2").mkdir()
    (home.runtime / "browseruse/3").mkdir()
    socket.create_server(str(home.runtime / "browseruse/2/bus"), family=socket.AF_UNIX).close()
    with ExitStack() as stack:
        full = stack.enter_context(socket.create_server(str(home.runtime / "browseruse/3/bus"), family=socket.AF_UNIX,
                                                        backlog=0))
        stack.enter_context(socket.socket(socket.AF_UNIX)).connect(full.getsockname())
        frozen.process.send_signal(signal.SIGSTOP)
        stack.callback(frozen.process.send_signal, signal.SIGCONT)
        text, status = background(home.ctl, "list"), background(frozen.ctl, "server", "status", status=3)
        found = data_of(home.ctl("list", "--json").stdout)["instances"]
        assert "does not answer" in status.result().stderr
        rows = [line.split(None, 4) for line in text.result().stdout.splitlines()]

    assert [(instance["port"], instance["state"]) for instance in found] == sorted(
        [(3, "unresponsive"), (busy.port, "running"), (idle.port, "running"), (frozen.port, "unresponsive")])
    shown = next(instance for instance in found if instance["port"] == busy.port)
    assert (shown["pid"], shown["tasks"][0]["title"]) == (busy.process.pid, "河边笔记")
    at = rows.index([str(busy.port), "running", shown["browser"], "1", busy.call("get_config")["profileDir"]])
    assert rows[at + 1] == ['"a', 'b"', "idle", pages.url("blog.html"), "河边笔记"]
    assert [str(idle.port), "running", shown["browser"], "(off)"] in [row[:4] for row in rows]
    assert [str(frozen.port), "unresponsive", "-", "-", "-"] in rows


@pytest.mark.managed("machine")
def test_any_port_is_managed_through_the_users_systemd():
    def server(*words, **options):
        return ada("browserusectl", "--port", 10051, "server", *words, **options)

    def status(status=0):
        return data_of(server("status", "--json", status=status))

    ada = User("ada", "systemd-journal")
    ada.log_in()
    run("systemd-tmpfiles", "--create", "--prefix=/run/log/journal")  # opens it to that group
    settings = ada.home / ".config/browseruse/10051.conf"
    ada(BUILD / "browserusectl", "--port", 10051, "server", "start")
    make("install")
    ada("systemctl", "--user", "daemon-reload")
    assert status()["unitState"] == "inactive" and "is ready" in server("logs")
    server("restart")
    main = ada("systemctl", "--user", "show", "--value", "--property=MainPID", "browseruse@10051")
    assert (status()["unitState"], status()["pid"]) == ("active", int(main))
    wait_until(lambda: f"browserused[{int(main)}]: Instance 10051 is ready" in server("logs"), "the journal")
    server("stop")
    assert "ServiceUnknown" in ada(*call_on_bus(10051, "--session"), status=1)

    server("enable")
    assert status(3).items() >= {"state": "stopped", "enabled": True, "activatable": True}.items()
    ada(*call_on_bus(10051, "--session"))
    wait_until(lambda: status()["unitState"] == "active", "the unit")
    settings.parent.mkdir(exist_ok=True)
    settings.write_text("[browser]\nprofile = user\n")
    Path("/var/lib/systemd/linger/ada").unlink()  # logind would stop her manager, since she has no session
    assert "Fix: Run: loginctl enable-linger ada" in ada("browserusectl", "--port", 10051, "doctor")
    run("loginctl", "enable-linger", "ada")
    assert "Fix" not in ada("browserusectl", "--port", 10051, "doctor")
    server("disable", "--now")
    assert status(3).items() >= {"unitState": "inactive", "enabled": False, "activatable": False}.items()
    assert "ServiceUnknown" in ada(*call_on_bus(10051, "--session"), status=1)

    settings.write_text("[browser]\nheadless = perhaps\n")
    assert "10051.conf:2" in server("start", status=3) and "10051.conf:2" in status(3)["problem"]


# Runs the remote command on this machine, as the user that the address names.
SSH = """#!/bin/sh
while [ "$1" != -- ]; do shift; done
user=${2%@*}
shift 2
id "$user" >/dev/null 2>&1 || { echo "Permission denied (publickey)." >&2; exit 255; }
exec setpriv --reuid="$user" --regid="$user" --init-groups "$@"
"""


@pytest.mark.managed("machine")
def test_system_instances_here_and_through_ssh(pages):
    def ctl(*words, user="root", **options):
        return run("setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups", "env", f"HOME=/home/{user}",
                   "browserusectl", "--port", 10051, *words, **options)

    def system(*words, **options):
        return ctl("--system", *words, **options)

    def remote(*words, user="ada", **options):
        return ctl("-H", f"{user}@localhost", *words, **options)

    def doctor(user, status):
        checks = data_of(system("doctor", "--json", user=user, status=status))["checks"]
        return {check["check"]: check for check in checks}

    for words, status in (["open"], 3), (["server", "enable"], 1), (["doctor"], 1):
        assert "Install" in run(BUILD / "browserusectl", "--system", *words, status=status)
    make("install")
    User("ada", "browseruse")
    User("bob")
    Path("/etc/browseruse").mkdir(exist_ok=True)
    Path("/etc/browseruse/10051.conf").write_text("[browser]\nheadless = perhaps\n")
    assert "10051.conf:2" in system("open", status=3)
    Path("/etc/browseruse/10051.conf").write_text(QUIET_INI)

    url = pages.add("<title>Far</title><button>Go</button><input type=file>")
    assert "As root, run" in system("open", url, user="ada", status=3)
    assert "As root, run" in system("server", "enable", user="ada", status=1)
    os.umask(0o077)
    system("server", "enable")
    assert system("list", user="ada") == "No system instance runs.\n"
    assert 'button "Go" [e1]' in system("open", url, user="ada")
    assert "default  idle" in system("list", user="ada")
    assert "unitState: active" in system("server", "status", user="ada")
    for words in ["list"], ["open", url], ["server", "status"], ["server", "reload"]:
        assert "POLICY_DENIED" in system(*words, user="bob", status=1)
    assert "As root, run" in system("server", "stop", user="ada", status=1)
    wait_until(lambda: "Instance 10051 is ready" in system("server", "logs"), "the journal")
    assert {check["status"] for check in doctor("ada", 0).values()} == {"ok"}
    assert "Join that group" in doctor("bob", 1)["bus"]["fix"]

    def screenshots(*options):
        calls = [{"name": "screenshot"}, {"name": "batch", "arguments": {"steps": [{"method": "screenshot"}] * 2}}]
        lines = "".join(json.dumps({"id": 1, "method": "tools/call", "params": call}) + "\n" for call in calls)
        done = subprocess.run(["browserusectl", "--port=10051", *options, "mcp"], input=lines, text=True,
                              capture_output=True, check=True)
        return [part["data"][:5] for line in done.stdout.splitlines()
                for part in json.loads(line)["result"]["content"][1:]]

    assert screenshots("--system") == ["iVBOR"] * 3

    Path("/usr/local/bin/ssh").write_text(SSH)
    Path("/usr/local/bin/ssh").chmod(0o755)
    assert "title: Far" in remote("click", "e1") and "default  idle" in remote("list")
    assert "unitState: active" in remote("server", "status") and "ssh -L" in remote("view")
    assert screenshots("-H", "ada@localhost") == []
    for words in ["upload", "input", "/etc/passwd"], ["pdf", "-o", "/tmp/page.pdf"], ["doctor"], ["server", "logs"], \
            ["server", "disable"]:
        assert remote(*words, status=1).startswith("UNSUPPORTED [not-started]")
    assert "POLICY_DENIED" in remote("snapshot", user="bob", status=1)
    assert "NO_INSTANCE [not-started]" in remote("click", "e1", user="eve", status=3)

    system("server", "disable")
    remote("server", "stop", user="root")
    assert "No system instance" in remote("snapshot", status=3)
    assert "As root, run" in remote("server", "start", status=3)
    remote("server", "start", user="root")
    assert "running" in remote("list")
    system("server", "stop")
    assert system("list") == "No system instance runs.\n"
