"""browserusectl doctor, with each problem really there."""

import json
import shutil
import signal
import socket
from pathlib import Path

import pytest

from harness import BUILD, free_port, wait_until
from harness.browsers import StandIn, plain_chromium
from harness.daemon import QUIET_INI
from harness.managed import install_user, run

# Spares a launch where the browser is not what is being tested.
NO_LAUNCH = "[browser]\nprofile = user\n"


def complaints(output):
    """By check: "STATUS: message Fix: fix", for all that is not ok."""
    reply = json.loads(output)
    found = [check for check in reply["data"]["checks"] if check["status"] != "ok"]
    assert reply["ok"] == all(check["status"] == "warning" for check in found)
    return {check["check"]: f"{check['status']}: {check['message']} Fix: {check['fix']}" for check in found}


@pytest.fixture
def doctor(home):
    def examine(ini=None, status=1, **options):
        if ini is not None:
            (home.config / f"{examine.port}.conf").write_text(ini)
        return complaints(home.ctl("--port", examine.port, "doctor", "--json", status=status, **options).stdout)

    examine.port = free_port()
    return examine


def test_a_bad_line_is_shown_with_its_fix(home):
    (home.config / "browseruse.conf").write_text("[browser]\nheadless = perhaps\x1b[2J\n")
    done = home.ctl("--port", free_port(), "doctor", status=1)
    problem, fix, *_ = done.stdout.splitlines()
    assert problem.startswith("problem  configuration") and "browseruse.conf:2" in problem and "\x1b" not in problem
    assert fix.strip().startswith("Fix: Correct") and "Found 1 problem." in done.stderr


def test_browsers_that_are_missing_or_broken(home, doctor):
    assert "Fix: Install it" in doctor("[browser]\ntype = qq\n")["browser"]
    assert "Fix: Correct path in the [edge]" in doctor(NO_LAUNCH + "[edge]\npath = /absent\n")["browser"]
    StandIn(home, "brave-browser", "echo 'libnss3.so: cannot open' >&2; exit 127")
    found = doctor("[browser]\ntype = brave\n")["browser"]
    assert "libnss3.so" in found and "Fix: Check that" in found

    shutil.copy(BUILD / "browserusectl", home.path)
    assert "Install browseruse again" in complaints(home.run(home.path / "browserusectl", "doctor", "--json",
                                                             "--port", doctor.port).stdout)["daemon"]


def test_a_session_without_display_bus_or_systemd(home, doctor, display):
    found = doctor(NO_LAUNCH, status=0, env={"DISPLAY": display})
    assert found.keys() == {"bus", "units"} and "dbus-user-session" in found["bus"]
    assert "Fix: Correct it, or run: unset DISPLAY" in doctor(env={"DISPLAY": ":54321"})["display"]
    assert "no display answers" in doctor(env={"WAYLAND_DISPLAY": "wayland-9"})["display"]
    assert doctor(status=0, env={"DISPLAY": display, "WAYLAND_DISPLAY": "wayland-9"})["display"].startswith(
        "warning: WAYLAND_DISPLAY")
    assert doctor(NO_LAUNCH + "headless = true\n", status=0, env={"DISPLAY": ":54321"})["display"].startswith("warning")
    assert "headless = auto" in doctor(NO_LAUNCH + "headless = false\n")["display"]
    (home.runtime / "browseruse").chmod(0o777)
    assert "XDG_RUNTIME_DIR" in doctor(NO_LAUNCH)["instance"]


def test_ports_that_are_taken_and_a_daemon_that_hangs(new_daemon, doctor):
    with socket.create_server(("127.0.0.1", doctor.port)):
        assert "already in use" in doctor(NO_LAUNCH)["port"]
        doctor(NO_LAUNCH + "[http]\nenabled = false\n", status=0)
        daemon = new_daemon(NO_LAUNCH, port=doctor.port)
    assert "server restart" in doctor()["port"]
    daemon.restart()
    doctor(NO_LAUNCH + "[http]\nenabled = false\n", status=0)
    assert "The instance has port" in daemon.ctl("doctor").stdout

    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert "does not answer" in doctor()["instance"]
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def test_profiles_that_others_have(home, new_daemon, doctor):
    # These findings come whether or not the browser starts.
    profile, failing = home.path / "profile", "[chromium]\npath = /bin/false\n[firefox]\npath = /bin/false\n"
    ini = f"[browser]\ntype = chromium\nprofileDir = {profile}\n"
    with plain_chromium(home, profile):
        wait_until((profile / "SingletonLock").is_symlink, "the browser's lock")
        assert "in use by chrom" in doctor(ini + failing)["profile"]

    other = new_daemon(ini)
    other.task()
    assert f"instance on port {other.port}" in doctor()["profile"]
    assert "profile" not in complaints(other.ctl("doctor", "--json").stdout)
    other.stop()
    assert "belongs to Chromium" in doctor(ini + "type = firefox\n" + failing)["profile"]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        found = doctor(ini + f"debugPort = {taken.getsockname()[1]}\n" + failing)
    assert "profile" not in found and "another debugPort" in found["port"]


@pytest.mark.managed
def test_units_lingering_and_the_sandbox():
    def doctor(ini=NO_LAUNCH, status=0, prefix=()):
        settings.write_text(ini)
        return complaints(run(*prefix, BUILD / "browserusectl", "doctor", "--json", status=status))

    def obey(complaint):
        run(*complaint.partition("un: ")[2].split())

    settings = Path.home() / ".config/browseruse/browseruse.conf"
    assert "make install-user" in complaints(run(BUILD / "browserusectl", "doctor",
                                                 "--json"))["units"]
    run(BUILD / "browserusectl", "server", "start")
    shutil.rmtree(settings.parent, ignore_errors=True)
    install_user()
    obey(doctor()["units"])
    assert doctor(QUIET_INI) == {}
    assert not (settings.parent / "profiles").exists() and not list(Path.home().glob(".cache/browseruse/*/check-*"))

    settings.write_text("[browser]\nheadless = perhaps\n")
    run("browserusectl", "server", "restart", status=3)
    failed = doctor(status=1)["units"]
    assert "browseruse.conf:2" in failed
    obey(failed)
    run("systemctl", "--user", "mask", "--now", "browseruse@10049")
    obey(doctor(status=1)["units"])

    run("browserusectl", "server", "enable")
    found = doctor(prefix=["env", "DISPLAY=:7"])
    assert found.keys() == {"lingering", "display"} and "loginctl enable-linger nobody" in found["lingering"]
    assert "import-environment" in found["display"]
    run("systemctl", "--user", "set-environment", "DISPLAY=:54321")
    obey(doctor(status=1)["display"])

    assert "Set sandbox = auto" in doctor(QUIET_INI + "sandbox = false\n")["sandbox"]
    assert "--no-sandbox" in doctor("[chromium]\nsandbox = true\nextraArgs = --no-sandbox\n", status=1)["sandbox"]
    assert "cannot be written" in doctor("[chromium]\npath = /bin/false\nprofileDir = /usr/x\n", status=1)["profile"]
    # As on a host that allows no user namespaces, and has no setuid helper.
    confined = ["systemd-run", "--user", "--quiet", "--pipe", "--wait", "-p", "RestrictNamespaces=yes", "-p",
                "NoNewPrivileges=yes"]
    assert "user namespaces" in doctor(QUIET_INI, status=1, prefix=confined)["sandbox"]
