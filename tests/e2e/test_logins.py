"""A login is never lost."""

import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness import Task, background, refused, wait_until
from harness.browsers import StandIn, browser_pid, running
from harness.managed import install_user, run

ROUNDS = int(os.environ.get("LOGIN_ROUNDS", 2))

STOPS = {
    "close": lambda daemon, task: task.close(closeBrowser=True),
    "shutdown": lambda daemon, task: daemon.call("shutdown"),
    "restart": lambda daemon, task: daemon.restart(),
    "daemon killed": lambda daemon, task: daemon.restart(signal.SIGKILL),
}


def cookie_files(profile, pattern):
    """A walk through the whole of a live profile would meet directories that vanish."""
    return [file for place in ("Default", "Default/Network") for file in Path(profile, place).glob(pattern)]


def saved_cookies(profile):
    database = next(iter(cookie_files(profile, "Cookies")), None)
    if not database:
        return {}
    with closing(sqlite3.connect(database.as_uri() + "?immutable=1", uri=True)) as connection:
        try:
            return dict(connection.execute("SELECT name, encrypted_value FROM cookies"))
        except sqlite3.DatabaseError:  # in the middle of a write
            return {}


@pytest.mark.parametrize("stop", STOPS)
def test_logins_survive_every_stop(daemon, site, stop):
    task = daemon.task()
    for number in range(ROUNDS):
        site.sign_in(task, f"user{number}")
        STOPS[stop](daemon, task)
        task = daemon.task()
        assert site.visit(task) == (f"user{number}",) * 3


def test_an_actions_cookies_survive_sigkill(daemon, site, pages):
    profile = daemon.call("start", "a")["browser"]["profileDir"]
    task = Task(daemon, "a")
    task.snapshot(pages.add(f'<a href="{site.url}?as=ada">Sign in</a>'))
    task.act("click", role="link", name="Sign in")

    # By itself, Chromium writes them 30 seconds after the first change.
    for _ in range(500):
        if len(saved_cookies(profile)) == 2 and not any(f.stat().st_size for f in cookie_files(profile, "Cookies-*")):
            break
        time.sleep(0.02)
    os.killpg(browser_pid(profile), signal.SIGKILL)
    daemon.restart(signal.SIGKILL)
    assert site.visit(daemon.task())[:2] == ("ada", "ada")


def test_a_person_signs_in_through_an_ordinary_window(home, new_daemon, site, pages, display):
    chromium = StandIn(home, "chromium")
    daemon = new_daemon("[browser]\ntype = chromium\ndebugPort = auto\n")
    task = daemon.task()
    site.sign_in(task, "ada")
    task.snapshot(pages.add("Paid", "/agents-tab"))
    assert "BROWSER_BUSY" in daemon.ctl("login", env={"DISPLAY": display}, status=1).stderr
    task.close()
    loads = len(pages.seen("/agents-tab"))

    held = []
    lobby = pages.route(lambda handler: (
        held.append(handler.headers["Cookie"]), wait_until(lambda: len(held) > 1),
        handler.answer(status=302, headers={"Location": f"{site.url}?as=bob&close"})))
    login = background(daemon.ctl, "login", lobby.removeprefix("http://"), env={"DISPLAY": display})
    assert "session=ada" in wait_until(lambda: held)[0]
    assert not [word for word in chromium.arguments if "debugging" in word or "headless" in word]
    assert "--password-store=basic" in chromium.arguments
    assert "(login)" in daemon.ctl("list").stdout
    with refused("PROFILE_IN_USE", "login window"):
        daemon.task()

    held.append("go on")
    assert "close the window" in login.result().stderr
    assert site.visit(daemon.task()) == ("bob",) * 3
    assert len(pages.seen("/agents-tab")) == loads


@pytest.mark.parametrize("headless", [True, False])
def test_session_cookies_outlive_the_last_tab_and_no_tab_comes_back(new_daemon, pages, site, display, headless):
    daemon, url = new_daemon(f"[browser]\nheadless = {headless}\n", env={"DISPLAY": display}), pages.add("Paid")
    task = daemon.task()
    site.sign_in(task, "ada")
    task.snapshot(url)
    task.call("close_tab")
    task.call("new_tab")
    task.snapshot(pages.url("/slow?ms=500"))
    assert site.visit(task) == ("ada",) * 3

    task.snapshot(url)
    daemon.call("shutdown")
    daemon.task().snapshot(pages.url("/slow?ms=500"))
    assert [request.path for request in pages.requests].count(urlsplit(url).path) == 2


def test_a_login_window_that_cannot_open_says_why(daemon):
    assert "DISPLAY" in daemon.ctl("login", status=1).stderr
    assert "exited with status" in daemon.ctl("login", env={"DISPLAY": "/nowhere"}, status=1).stderr
    with refused("INVALID_PARAMS", "only DISPLAY"):
        daemon.call("login", environment=["LD_PRELOAD=x"])
    with refused("POLICY_DENIED"):
        daemon.call("login", url="file:///etc/passwd")


@pytest.fixture
def bus(home):
    """A session bus of the home's own, which starts no service."""
    config = home.path / "bus.conf"
    config.write_text(f"""<busconfig><type>session</type><listen>unix:path={home.runtime}/bus</listen>
        <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
    </busconfig>""")
    with running(["dbus-daemon", f"--config-file={config}", "--print-address"], stdout=subprocess.PIPE) as process:
        home.env["DBUS_SESSION_BUS_ADDRESS"] = process.stdout.readline().decode().strip()
        yield


def secrets(home, verb, path, *args):
    return home.run("busctl", "--user", verb, "org.freedesktop.secrets", f"/org/freedesktop/secrets{path}", *args)


@contextmanager
def keyring(home, data="keys"):
    with running(["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"], stdin=subprocess.PIPE,
                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                 env=home.environment({"XDG_DATA_HOME": home.path / data})) as process:
        process.stdin.write(b"password")
        process.stdin.close()
        wait_until(lambda: "false" in secrets(home, "get-property", "/aliases/default",
                                              "org.freedesktop.Secret.Collection", "Locked").stdout, "the keyring")
        yield


def test_a_keyring_profile_is_not_opened_without_its_key(home, bus, new_daemon, site):
    daemon = new_daemon()
    with keyring(home):
        browser = daemon.call("start", "a")["browser"]
        assert browser["passwordStore"] == "gnome-libsecret"
        site.sign_in(Task(daemon, "a"), "ada")
        daemon.call("shutdown")
        cookies = saved_cookies(browser["profileDir"])
        assert cookies["lasting"].startswith(b"v11")

        secrets(home, "call", "", "org.freedesktop.Secret.Service", "Lock", "ao", "1",
                "/org/freedesktop/secrets/collection/login")
        with refused("KEYRING_UNAVAILABLE", "locked"):
            daemon.task()
    with refused("KEYRING_UNAVAILABLE", "no Secret Service"):
        daemon.task()
    with keyring(home, "other-keys"), refused("KEYRING_UNAVAILABLE", "does not hold"):
        daemon.task()
    assert saved_cookies(browser["profileDir"]) == cookies

    with keyring(home):
        assert site.visit(daemon.task()) == ("ada",) * 3
        daemon.call("shutdown")


def test_a_basic_profile_stays_basic_beside_a_keyring(home, bus, new_daemon, site):
    daemon = new_daemon()
    site.sign_in(daemon.task(), "ada")
    daemon.call("shutdown")
    with keyring(home):
        assert daemon.call("start", "a")["browser"]["passwordStore"] == "basic"
        assert site.visit(Task(daemon, "a")) == ("ada",) * 3


def test_a_strangers_profile_is_judged_by_its_cookies(home, bus, new_daemon, site):
    StandIn(home, "google-chrome")
    daemon, source = new_daemon(), home.path / "data"
    with keyring(home):
        site.sign_in_plainly(home, source, "ada", "--password-store=gnome-libsecret")
    clone = daemon.call("clone_profile", name="work", sourceUserDataDir=str(source))
    assert clone["passwordStore"] == "gnome-libsecret"
    for wish in {"profile": "work"}, {"userDataDir": str(source)}:
        with refused("KEYRING_UNAVAILABLE"):
            daemon.task(browser="chromium", **wish)

    with keyring(home):
        with refused("BROWSER_CONFLICT", "Name that browser"):
            daemon.task(profile="work")
        assert site.visit(daemon.task(browser="chromium", profile="work"))[0] == "ada"
        daemon.call("shutdown")


@pytest.mark.managed
def test_logins_survive_systemctl_restart(site):
    def visit(query=""):
        before = len(site.visits)
        run("browserusectl", "open", site.url + query)
        return wait_until(lambda: site.visits[before:], "the page to report")[-1]

    install_user()
    for number in range(ROUNDS):
        visit(f"?as=user{number}")
        run("systemctl", "--user", "reset-failed")  # which lifts the limit on starts
        run("systemctl", "--user", "restart", "browseruse@10049")
        assert visit() == (f"user{number}",) * 3
