"""What is particular to Firefox. Pages and actions are tested on both engines, elsewhere."""

import json
import os
import re
import signal
import socket
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import lz4.block
import pytest

from harness import PATIENCE, Pages, Refused, Task, refused, wait_until
from harness.browsers import running
from harness.faults import main_process

FIREFOX = "[browser]\ntype = firefox\n"

only_firefox = pytest.mark.parametrize("engine", ["firefox"], indirect=True, scope="session")


def saved_session(path):
    """The JSON text in one of Firefox's session files, or nothing while there is none."""
    try:
        return lz4.block.decompress(path.read_bytes().removeprefix(b"mozLz40\0")).decode()
    except FileNotFoundError:
        return ""


def start(daemon, **params):
    """Gives a new task and its receipt's description of the browser."""
    task = Task(daemon, f"firefox{next(daemon.numbers)}")
    return task, task.call("start", timeoutMs=PATIENCE * 900, **params)["browser"]


def ask_for_session(port):
    """What a second client gets for session.new."""
    command = json.dumps({"id": 1, "method": "session.new", "params": {"capabilities": {}}}).encode()
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as stream:
        connection.sendall(f"GET /session HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
                           "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                           "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode())
        assert b" 101 " in stream.readline()
        while stream.readline().strip():
            pass
        connection.sendall(bytes([0x81, 0x80 | len(command), 1, 1, 1, 1, *(byte ^ 1 for byte in command)]))
        length = stream.read(2)[1]
        return json.loads(stream.read(int.from_bytes(stream.read(2), "big") if length == 126 else length))


def test_firefox_has_its_own_profile_program_and_arguments(home, new_daemon, site):
    program = home.path / "my-firefox"
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@" >"$0.arguments"\nexec firefox "$@"\n')
    program.chmod(0o755)
    daemon = new_daemon(f"[firefox]\npath = {program}\nextraArgs = --width 900\n")
    site.sign_in(daemon.task(browser="chromium"), "ada")
    daemon.call("shutdown")

    task = Task(daemon, "a")
    receipt = task.call("start", browser="firefox", timeoutMs=PATIENCE * 900)
    browser = receipt["browser"]
    assert (receipt["effectiveBrowser"], browser["engine"], browser["mode"]) == ("firefox", "firefox", "bidi")
    assert browser["profileDir"] == str(home.config / f"profiles/firefox-{daemon.port}")
    assert "do not carry over" in receipt["profileNote"]
    assert Path(f"{program}.arguments").read_text().splitlines() == [
        "--no-remote", "--profile", browser["profileDir"], "--headless", "--remote-debugging-port=0", "--width", "900",
        "about:blank"]
    assert "Firefox/" in task.js("navigator.userAgent") == browser["bidi"]["userAgent"]
    assert site.visit(task) == (None,) * 3

    with refused("PROFILE_IN_USE"):
        new_daemon(FIREFOX).task(userDataDir=browser["profileDir"])
    task.close(closeBrowser=True)
    assert "Firefox exited with status 0" in daemon.log
    with refused("BROWSER_CONFLICT", "belongs to firefox"):
        daemon.task(browser="chromium", userDataDir=browser["profileDir"])
    with refused("UNSUPPORTED", "Chromium"):
        daemon.task(browser="firefox", profile="user")


def test_logins_survive_every_stop_and_no_tab_is_reloaded(home, new_daemon, site, pages):
    (home.config / "profiles/named/work").mkdir(parents=True)
    daemon = new_daemon(FIREFOX)
    task, browser = start(daemon, profile="work")
    profile = Path(browser["profileDir"])
    assert profile.name == "work"

    for user, stop in ("ada", lambda: task.close(closeBrowser=True)), ("bob", daemon.restart):
        site.sign_in(task, user)
        stop()
        task = daemon.task(profile="work")
        assert site.visit(task) == (user,) * 3

    paid = pages.add("Paid")
    task.snapshot(paid)
    recovery = profile / "sessionstore-backups/recovery.jsonlz4"
    wait_until(lambda: f'"{paid}"' in saved_session(recovery), "Firefox to save its tabs")
    daemon.stop(signal.SIGKILL)
    wait_until(lambda: not home.processes(), "Firefox to follow the daemon")

    # After such an end, the preferences that Firefox adopts for automation would be here.
    kept = (profile / "prefs.js").read_text()
    assert "user_pref" in kept and not (profile / "user.js").exists()
    assert not re.findall(r'"remote\..*|.*safebrowsing.*enabled.*|.*focusmanager.*|.*settings\.server".*', kept)

    assert site.visit(daemon.start().task(profile="work")) == ("bob",) * 3
    assert len(pages.asked_for(paid)) == 1


def test_session_cookies_outlast_a_kill_before_firefox_has_saved_them(home, new_daemon, pages):
    def cookies(task, url):
        task.snapshot(url)
        return task.call("cookies")["cookies"]

    def by_name(cookies):
        return {cookie["name"]: cookie for cookie in cookies}

    def embedding(name, cookie):
        frame = pages.add("", host="localhost", headers={"Set-Cookie": f"{name}=1; SameSite=None; Secure; Partitioned"})
        return pages.add(f"<iframe src={frame}></iframe>", headers={"Set-Cookie": cookie})

    def partitioned(task):
        return {cookie["name"]: cookie["partitioned"] for cookie in task.call("cookies", domain="localhost")["cookies"]}

    home.env["MOZ_DEFAULT_PREFS"] += 'pref("browser.sessionstore.interval", 3600000);'  # as if it were never idle
    daemon, blank = new_daemon(FIREFOX), pages.add("")
    task, browser = start(daemon)
    copy = Path(browser["profileDir"]) / "sessionstore-backups/browseruse.jsonlz4"
    task.snapshot(embedding("saved", "old=1; Path=/"), waitUntil="load")
    task.close(closeBrowser=True)

    task = daemon.task()
    task.snapshot(embedding("unsaved", "hidden=1; Path=/; HttpOnly; Secure; SameSite=Strict"), waitUntil="load")
    task.js("document.cookie = 'näme=välue; path=/added'")
    before = by_name(task.call("cookies")["cookies"])
    assert before.keys() == {"old", "hidden", "näme"}
    assert partitioned(task) == {"saved": True, "unsaved": True}
    del before["old"]

    task.js("document.cookie = 'old=; path=/; max-age=0'")
    wait_until(lambda: "välue" in (text := saved_session(copy)) and '"old"' not in text, "the copy of the cookies")
    os.killpg(main_process(daemon), signal.SIGKILL)
    task = daemon.task()
    assert by_name(cookies(task, blank)) == before
    assert partitioned(task) == {"saved": True}  # the other is rather lost than let out of its partition


@pytest.mark.soak
def test_a_person_signs_in_through_an_ordinary_window(home, new_daemon, site, display):
    home.env["MOZ_DEFAULT_PREFS"] += 'pref("dom.allow_scripts_to_close_windows", true);'
    daemon = new_daemon(FIREFOX, env={"DISPLAY": display})
    daemon.ctl("login", f"{site.url}?as=ada&close", env={"DISPLAY": display})
    task, browser = start(daemon)
    assert browser["headless"] is False
    assert site.visit(task) == ("ada",) * 3


def test_a_profile_that_firefox_holds_is_in_use(home, new_daemon):
    profile = home.path / "profile"
    profile.mkdir()
    with running(["firefox", "--headless", "--no-remote", "--profile", profile, "about:blank"], env=home.env,
                 stderr=subprocess.DEVNULL) as firefox:
        wait_until((profile / "compatibility.ini").exists, "Firefox to take its profile")
        with refused("PROFILE_IN_USE", f"process {firefox.pid}"):
            new_daemon().task(userDataDir=str(profile))


@only_firefox
def test_the_port_admits_nobody_else(shared):
    task, browser = start(shared)
    reply = ask_for_session(browser["debugPort"])
    assert reply["error"] == "session not created", reply
    assert task.js("1 + 1") == 2
    task.close()


@only_firefox
def test_a_private_task_shares_no_login(new_task, site):
    ordinary, private = new_task(), new_task(profile="sandbox")
    site.sign_in(ordinary, "ada")
    assert site.visit(private) == (None,) * 3
    site.sign_in(private, "bob")
    assert site.visit(ordinary) == ("ada",) * 3


@only_firefox
def test_certificates_are_checked(task, tmp_path):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost", "-keyout",
                    "key", "-out", "certificate"], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    server = Pages()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with server, refused("NETWORK_ERROR", "CERT"):
        task.act("navigate", url=f"https://localhost:{server.port}/status/200")
    assert not server.requests


@only_firefox
def test_keys_that_firefox_lacks_are_refused(task):
    task.snapshot("data:text/html," + quote("<input aria-label=Name>"))
    with refused("UNSUPPORTED", "Chromium"):
        task.act("press", key="ContextMenu")
    with refused("UNSUPPORTED", "Chromium"):
        task.act("type", role="textbox", name="Name", text="a\ue006")
    assert task.js("document.querySelector('input').value") == ""


@only_firefox
def test_bare_points_reach_a_cross_origin_frame(task, pages):
    inner = pages.add("""<body style="height: 100vh; margin: 0"><script>
        onmousedown = onmouseup = e => parent.postMessage(`${e.type} ${e.clientX},${e.clientY}`, "*");
        parent.postMessage("ready", "*");
    </script>""", host="localhost")
    task.snapshot(pages.add(f"""<script>seen = []; onmessage = e => seen.push(e.data)</script>
        <iframe src="{inner}" style="position: absolute; left: 100px; top: 50px; border: 10px solid"></iframe>"""))
    task.act("wait", expectJs="seen.length === 1")
    task.act("click", x=130, y=90)
    task.act("mouse", action="down", x=140, y=100)
    task.act("mouse", action="up", x=160, y=120, expectJs="seen.length === 5")
    assert task.js("seen")[1:] == ["mousedown 20,30", "mouseup 20,30", "mousedown 30,40", "mouseup 50,60"]

    task.act("mouse", action="down")
    with refused("UNSUPPORTED", "out of a frame", "Chromium"):
        task.act("mouse", action="move", x=5, y=5)


@only_firefox
def test_tabs_of_several_tasks_all_run_and_get_the_focus(new_task, pages):
    url = pages.add("<input aria-label=Name onfocus=\"this.after('Focused')\">")
    tasks = [new_task(), new_task()]
    for task in tasks:
        task.snapshot(url)
    for task in tasks:
        assert task.js("[document.visibilityState, innerWidth, innerHeight]") == ["visible", 1280, 720]
        assert "Focused" in task.act("fill", role="textbox", name="Name", text="Ada")["diff"]


@only_firefox
def test_a_script_without_end_costs_only_its_tab(new_task, pages):
    stuck, url = new_task(), pages.add("Alive")
    stuck.snapshot(url)
    with refused("TIMEOUT"):
        stuck.js("for (;;);", timeoutMs=500)
    other = new_task()
    stuck.close()
    assert other.snapshot(url) == '"Alive"'


@pytest.mark.soak
def test_a_crashed_page_says_so_and_can_be_left(home, new_daemon, pages):
    task, url = new_daemon(FIREFOX).task(), pages.add("Alive")
    task.snapshot(url)
    for pid in home.processes():
        with suppress(OSError):
            if Path(f"/proc/{pid}/comm").read_text().startswith("Isolated Web"):
                os.kill(pid, signal.SIGKILL)

    def has_crashed():
        try:
            task.snapshot()
        except Refused as error:
            return "has crashed" in error.message

    wait_until(has_crashed, "the crash to be noticed")
    assert task.act("navigate", url=url)["diff"] == '"Alive"'


@pytest.mark.soak
@pytest.mark.alone
def test_firefox_does_not_remember_every_request_for_ever(new_daemon, pages):
    def load(task, body):
        task.snapshot(pages.add(body))
        return [each["id"] for each in task.call("network")["requests"] if each["type"] == "document"][-1]

    def body_of(task, number):
        return task.call("network", request=number).get("responseBody")

    def crowd(n):
        busy.js(f"""async () => {{ for (let i = 0; i < {n}; i += 20) await Promise.all(
                    Array.from({{ length: 20 }}, () => fetch('/status/200').then(r => r.text()))) }}""",
                timeoutMs=300000)

    daemon = new_daemon(FIREFOX)
    quiet, busy = daemon.task(), daemon.task()
    load(busy, "")
    first = load(quiet, "first")
    crowd(5200)
    second = load(quiet, "second")
    assert body_of(quiet, first) == "first"
    crowd(5000)
    assert (body_of(quiet, first), body_of(quiet, second)) == (None, "second")
