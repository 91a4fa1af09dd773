"""Choosing a browser, and hearing what was chosen."""

import os
import pwd
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from harness import BUILD, Task, free_port, refused, wait_until
from harness.browsers import CHROMIUM, StandIn, browser_pid

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root meets this")
without_chrome = pytest.mark.skipif(bool(shutil.which("google-chrome")), reason="auto would choose the real Chrome")


@without_chrome
def test_the_receipt_says_what_was_launched(home, daemon):
    receipt = daemon.call("start", "a")
    browser, profile = receipt["browser"], home.config / f"profiles/chromium-{daemon.port}"
    assert receipt.items() >= {
        "id": "a", "requestedBrowser": "auto", "effectiveBrowser": "chromium", "engineHonored": True,
        "profileSeenBefore": False, "previousBrowser": None, "previousEngine": None,
    }.items()
    assert browser.items() >= {
        "type": "chromium", "engine": "chromium", "mode": "cdp", "headless": True, "sandbox": os.geteuid() != 0,
        "executable": CHROMIUM, "profileDir": str(profile),
    }.items()
    assert "no logins" in receipt["profileNote"] and "Chrome is not installed" in browser["note"]
    assert browser["cdp"]["protocolVersion"] == "1.3" and browser["cdp"]["notes"]
    assert profile.stat().st_mode & 0o777 == 0o700

    task, major = Task(daemon, "a"), browser["cdp"]["product"].split("/")[1].split(".")[0]
    assert f"HeadlessChrome/{major}." in task.js("navigator.userAgent")
    assert task.js("[innerWidth, innerHeight]") == [1280, 720]

    daemon.call("shutdown")
    again = daemon.call("start", browser="bundled")
    assert again.items() >= {
        "requestedBrowser": "chromium", "profileSeenBefore": True, "previousBrowser": "chromium",
        "previousEngine": "chromium",
    }.items()


@pytest.mark.parametrize("asked, program, name, stem", [
    ("auto", "google-chrome", "chrome", "shared"),
    ("msedge", "microsoft-edge", "edge", "edge"),
    ("qqbrowser", "qqbrowser", "qq", "qq"),
    ("brave", "brave-browser", "brave", "brave"),
])
def test_each_browser_has_its_program_and_profile(home, new_daemon, asked, program, name, stem):
    stand_in = StandIn(home, program)
    home.env["PATH"] = f"{stand_in.path.parent}:/usr/bin:/bin"
    daemon = new_daemon(f"[{name}]\nextraArgs = '--lang=de'\n")
    receipt = daemon.call("start", browser=asked)
    assert (receipt["effectiveBrowser"], receipt["browser"]["executable"]) == (name, str(stand_in.path))
    assert {f"--user-data-dir={home.config}/profiles/{stem}-{daemon.port}", "--lang=de"} <= {*stand_in.arguments}


@pytest.mark.parametrize("name, directory", [("chrome", "shared-default"), ("edge", "edge"), ("qq", "qq-10049")])
def test_profiles_of_the_default_port(home, new_daemon, name, directory):
    config = new_daemon(f"[browser]\ntype = {name}\n", port=10049).call("get_config")
    assert config["profileDir"] == f"{home.config}/profiles/{directory}"


def test_no_browser_stands_in_for_a_missing_one(home, new_daemon):
    daemon = new_daemon("[chrome]\npath = /nowhere/chrome\n")
    with refused("BROWSER_NOT_FOUND", "QQ Browser is not installed", "path in the [qq] section"):
        daemon.task(browser="qq")
    with refused("BROWSER_NOT_FOUND", "/nowhere/chrome"):
        daemon.task()
    with refused("INVALID_PARAMS", "chrome, chromium, edge, qq, brave, firefox"):
        daemon.task(browser="safari")
    assert daemon.call("list_tasks") == {"tasks": [], "browser": None}
    assert not (home.config / "profiles").exists()


def test_one_browser_at_a_time(home, new_daemon):
    (home.config / "profiles/named/work").mkdir(parents=True)
    daemon = new_daemon()
    daemon.task(browser="chromium").close()
    for wish in ({"browser": "edge"}, {"headless": False}, {"profile": "work"}, {"profile": "user"},
                 {"userDataDir": f"{home.config}/profiles/named/work"}, {"endpoint": "ws://127.0.0.1:1/"}):
        with refused("BROWSER_CONFLICT", "close --close-browser", "another port"):
            daemon.task(**wish)
    daemon.task(browser="auto", headless=True, profile="default").close(closeBrowser=True)

    assert daemon.call("start", profile="work")["browser"]["profileDir"].endswith("named/work")
    assert daemon.call("start")["browser"]["profileDir"].endswith("named/work")


def test_a_profile_stays_with_its_browser(home, new_daemon):
    chrome = StandIn(home, "google-chrome")
    daemon = new_daemon("[browser]\nprofileDir = ~/mine\n")
    daemon.task(browser="chromium").close(closeBrowser=True)
    with refused("BROWSER_CONFLICT", "belongs to chromium"):
        daemon.task(browser="chrome")
    assert daemon.call("start")["effectiveBrowser"] == "chromium" and not chrome.record.exists()

    daemon.call("shutdown")
    (home.path / "mine/browseruse.json").write_text('{"version": 2}')
    with refused("BROWSER_CONFLICT", "newer version"):
        daemon.task(browser="chromium")


def test_a_newly_preferred_browser_says_where_the_logins_are(home, new_daemon):
    StandIn(home, "google-chrome")
    daemon = new_daemon()
    daemon.task(browser="chromium").close(closeBrowser=True)
    assert "do not carry over from this instance's Chromium profile" in daemon.call("start")["profileNote"]


def test_edge_that_dislikes_the_pipe_is_pointed_to_a_port(home, new_daemon):
    edge = StandIn(home, "microsoft-edge", 'case "$*" in *debugging-pipe*) exit 0;; esac')
    with refused("BROWSER_GONE", "debugPort = auto") as caught:
        new_daemon().task(browser="edge")
    assert "sandbox" not in caught.value.message
    assert new_daemon("[edge]\ndebugPort = auto\n").task(browser="edge").js("1") == 1
    assert "--remote-debugging-port=0" in edge.arguments


def test_a_failed_launch_gives_the_browsers_reason_and_claims_nothing(home, new_daemon):
    StandIn(home, "chromium", "echo 'libnss3.so: cannot open shared object file' >&2; exit 127")
    daemon = new_daemon("[browser]\nprofileDir = ~/mine\n")
    with refused("BROWSER_GONE", "exited with status 127", "libnss3.so", status="not-started"):
        daemon.task(browser="chromium")
    wait_until(lambda: not [*(home.path / "mine").iterdir()], "the profile to be given up")


def test_a_snap_gets_directories_that_it_can_reach(home, new_daemon):
    StandIn(home, "chromium", "# exec /snap/bin/chromium")
    daemon = new_daemon("[browser]\ntype = chromium\n")
    root = home.path / "snap/chromium/common/browseruse"
    assert daemon.call("start")["browser"]["profileDir"] == f"{root}/profiles/chromium-{daemon.port}"
    assert daemon.call("get_config")["downloadDir"].startswith(str(root))
    with refused("UNSUPPORTED", "snap", "profilesDir"):
        new_daemon("[browser]\nprofileDir = ~/.hidden\n").task(browser="chromium")


def test_a_window_needs_a_display(daemon):
    with refused("UNSUPPORTED", "DISPLAY"):
        daemon.task(headless=False)


def test_the_viewport_follows_the_window(new_daemon, display):
    daemon = new_daemon("[chromium]\nextraArgs = --window-size=1000,700 --disable-background-networking\n",
                        env={"DISPLAY": display})
    assert not daemon.call("start", "a", browser="chromium")["browser"]["headless"]
    task = Task(daemon, "a")
    assert 950 < task.js("innerWidth") <= 1000 and "Headless" not in task.js("navigator.userAgent")


@as_root
def test_the_sandbox_is_not_dropped_against_the_setting(new_daemon):
    with refused("POLICY_DENIED", "sandbox = true", "root"):
        new_daemon("[browser]\nsandbox = true\n").task()


@pytest.fixture
def unprivileged(home):
    """Runs browserusectl, and through it a daemon, as somebody other than root."""
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    port = free_port()
    for program in "browserused", "browserusectl":
        shutil.copy(BUILD / program, home.path)

    def ctl(*args):
        if not user:
            return home.run(home.path / "browserusectl", "--port", port, *args)
        for path in home.path, *home.path.rglob("*"):
            os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
        return home.run(home.path / "browserusectl", "--port", port, *args, user=user.pw_uid, group=user.pw_gid,
                        extra_groups=[], cwd=home.path)

    yield ctl
    for pid in home.processes():
        with suppress(OSError):  # a process has just ended
            if Path(f"/proc/{pid}/comm").read_text() == "browserused\n":
                os.kill(pid, signal.SIGTERM)
                break


def test_the_sandbox_is_on_and_no_port_is_open(home, unprivileged):
    done = unprivileged("open", "data:text/html,<h1>Hello</h1>", "--browser", "chromium")
    assert "Hello" in done.stdout, done.stderr
    browser = browser_pid(next((home.config / "profiles").iterdir()))

    def is_renderer(pid):
        return b"--type=renderer" in Path(f"/proc/{pid}/cmdline").read_bytes()

    def is_confined(pid):
        status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        return status["Seccomp"].strip() == "2" and len(status["NSpid"].split()) > 1

    def confined_family():
        with suppress(OSError):  # a process has just ended
            family = [pid for pid in home.processes() if os.getpgid(pid) == browser]
            return {is_confined(pid) for pid in family if is_renderer(pid)} == {True} and family

    family = wait_until(confined_family, "every renderer to be confined")
    listeners = home.run("ss", "--listening", "--tcp", "--processes").stdout
    assert not [pid for pid in family if f"pid={pid}," in listeners]


def test_a_sandbox_that_cannot_start_is_reported_and_not_dropped(home, unprivileged):
    # Chromium then has neither of its two ways to a sandbox.
    chromium = StandIn(home, "chromium", 'set -- --disable-namespace-sandbox --disable-setuid-sandbox "$@"')
    done = unprivileged("open", "about:blank", "--browser", "chromium")
    assert "No usable sandbox" in done.stderr and "sandbox = false in [chromium]" in done.stderr
    assert "--no-sandbox" not in chromium.arguments
