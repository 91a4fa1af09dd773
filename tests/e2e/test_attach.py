"""Browsers that somebody else runs."""

import base64
import json
import math
import select
import socket
import socketserver
import ssl
from concurrent.futures import wait
from urllib.request import ProxyHandler, build_opener

import pytest

from harness import Task, background, free_port, refused, wait_until
from harness.browsers import debugging_port, fake_profile, plain_chromium
from test_pictures import RED, block, look
from test_viewer import Person, spot_of


def open_pages(port):
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/json/list") as reply:
        return {(target["id"], target["url"]) for target in json.load(reply) if target["type"] == "page"}


@pytest.fixture
def theirs(home, site, display):
    """The port and the path of a Chromium in which its user has signed in."""
    directory = home.path / ".config/chromium"
    with plain_chromium(home, directory, "--remote-debugging-port=0", f"{site.url}?as=ada", env={"DISPLAY": display}):
        wait_until(lambda: site.visits, "the sign-in")
        yield debugging_port(directory)


def test_an_attached_browser_is_left_as_it_was(daemon, site, theirs):
    port, path = theirs
    before = open_pages(port)
    for wish, leave in [
        ({"profile": "user"}, lambda task: (task.close(), task.close(closeBrowser=True))),
        ({"endpoint": f"http://localhost:{port}"}, lambda task: task.close(closeBrowser=True)),
        ({"endpoint": f"http://127.0.0.1:{port}/json/version"}, lambda task: daemon.call("shutdown")),
        ({"endpoint": f"ws://127.0.0.1:{port}{path}"}, lambda task: daemon.restart()),
    ]:
        receipt, task = daemon.call("start", "a", **wish), Task(daemon, "a")
        assert (receipt["browser"]["mode"], receipt["effectiveBrowser"]) == ("attached", "chromium")
        assert site.visit(task) == ("ada",) * 3
        assert site.visit(daemon.task("b", profile="sandbox")) == (None,) * 3
        daemon.call("close", "b")
        assert len(daemon.call("list_tasks")["tasks"][0]["tabs"]) == 1
        leave(task)
        wait_until(lambda: open_pages(port) == before, "only the user's tab to be left")
    assert len(site.visits) == 9


def test_a_navigation_to_a_download_is_no_failure(daemon, pages, theirs):
    url = pages.add("figures", headers={"Content-Disposition": "attachment; filename=theirs.csv"})
    assert "downloads" not in daemon.task(profile="user").act("navigate", url=url)
    wait_until((daemon.home.path / "Downloads/theirs.csv").exists, "the file in its own directory")


def test_input_waits_until_a_new_page_is_drawn(daemon, pages, theirs):
    def open_page(body):
        """A page with nothing to draw is held back for half a second, and any page until its styles are there."""
        script = "<script>heard = ''; onclick = onkeydown = (event) => heard += event.key ?? '!'</script>"
        task.act("navigate", url=pages.add(script + body), waitUntil="domcontentloaded", settle=False)

    task = daemon.task(endpoint=f"http://127.0.0.1:{theirs[0]}")
    daemon.task("in front", endpoint=f"http://127.0.0.1:{theirs[0]}")
    blank = '<div role=button style="height: 99px"></div>'
    for body, kind, params, heard in [
        (blank, "click", {"role": "button"}, "!"),
        (blank, "click", {"x": 20, "y": 20}, "!"),
        (blank, "press", {"key": "a"}, "a"),
        ('<link rel=stylesheet href="/slow?ms=400"><input>', "type", {"role": "textbox", "text": "ab"}, "ab"),
    ]:
        open_page(body)
        task.act(kind, **params, settle=False)
        assert task.js("heard") == heard, kind

    open_page('<link rel=stylesheet href="/hang"><input>')
    with refused("TIMEOUT", status="not-started"):
        task.act("press", key="a", timeoutMs=300, settle=False)


def test_a_screenshot_and_a_person_find_an_element_in_a_zoomed_page(home, daemon, pages):
    directory = fake_profile(home.path / "zoomed")
    zoom = {"partition": {"default_zoom_level": {"x": math.log(2, 1.2)}}}
    (directory / "Default/Preferences").write_text(json.dumps(zoom))
    with plain_chromium(home, directory, "--remote-debugging-port=0", "--force-device-scale-factor=1.5",
                        "--window-size=1600,1200", "about:blank"):
        endpoint = f"http://127.0.0.1:{debugging_port(directory)[0]}"
        task = daemon.task(endpoint=endpoint)
        task.snapshot(pages.add(block("a", "red", 150, 60, "button")
                                + "<script>a.onclick = () => fetch('?zoomed')</script>"))
        spot = spot_of(task, "a")
        assert look(task, task.call("screenshot", ref="e1")["path"], (9, 9), (290, 140)) == [(300, 150), RED, RED]

        person = Person(daemon.task(endpoint=endpoint), task)
        person.takes_over()
        person.points("click", spot)
        wait_until(lambda: pages.seen("?zoomed"), "the click")


def test_a_grid_gets_its_token_and_nobody_else_does(daemon, pages, theirs):
    pages.add(json.dumps({"webSocketDebuggerUrl": "ws://0.0.0.0:3000/grid/session"}), "/grid/json/version")
    pages.add("", "/grid/session", status=403)
    with refused("POLICY_DENIED", "refused the connection") as caught:
        daemon.task(endpoint=f"http://me:s%40cret@127.0.0.1:{pages.port}/grid/?token=t0ken")

    assert [(request.path, request.headers["Authorization"]) for request in pages.seen("/grid/")] == [
        (f"/grid/{path}?token=t0ken", "Basic " + base64.b64encode(b"me:s@cret").decode())
        for path in ("json/version", "session")]
    assert "t0ken" not in caught.value.message + daemon.log and "cret" not in caught.value.message + daemon.log

    receipt = daemon.call("start", endpoint=f"http://127.0.0.1:{theirs[0]}", browser="brave")
    assert (receipt["effectiveBrowser"], receipt["engineHonored"]) == ("chromium", False)


def test_an_endpoint_that_is_no_browser(daemon, pages):
    with refused("INVALID_PARAMS", "ws, wss, http"):
        daemon.task(endpoint="127.0.0.1:9222")
    with refused("BROWSER_NOT_FOUND", "404"):
        daemon.task(endpoint=pages.url())
    for scheme in "http", "ws":
        with refused("BROWSER_GONE", "Cannot connect"):
            daemon.task(endpoint=f"{scheme}://127.0.0.1:{free_port()}")
    assert daemon.call("list_tasks") == {"tasks": [], "browser": None}


def test_the_user_is_told_how_to_allow_debugging(home, daemon, pages):
    directory = fake_profile(home.path / ".config/chromium")
    stale = directory / "DevToolsActivePort"
    stale.write_text(f"{pages.port}\n/devtools/browser/stale")
    with refused("BROWSER_NOT_FOUND", "not running", "chrome://inspect/#remote-debugging"):
        daemon.task(profile="user")
    assert not pages.seen("/stale")

    stale.unlink()
    with plain_chromium(home, directory, "about:blank"):
        wait_until((directory / "SingletonLock").is_symlink)
        with refused("BROWSER_NOT_FOUND", "Chromium is running", "chrome://inspect/#remote-debugging"):
            daemon.task(profile="user")


def test_the_user_allows_or_refuses_in_the_browsers_own_prompt(home, daemon, site, display):
    def start_and_press(*keys):
        """Nothing shows when the prompt takes keys, so they may come too early and have to be pressed again."""
        start = background(daemon.task, "a", profile="user")
        while not wait([start], 1).done and "is attached" not in daemon.log:
            home.run("xdotool", "mousemove", 300, 300, "key", *keys, env={"DISPLAY": display}, check=True)
        return start

    directory = home.path / ".config/chromium"
    directory.mkdir()
    (directory / "Local State").write_text('{"devtools": {"remote_debugging": {"user-enabled": true}}}')
    (directory / "DevToolsActivePort").write_text(f"{free_port()}\n/the/port/to/use/again")
    with plain_chromium(home, directory, f"{site.url}?as=ada", env={"DISPLAY": display}):
        wait_until(lambda: site.visits and "again" not in debugging_port(directory)[1])
        with refused("POLICY_DENIED", "choose Allow"):
            start_and_press("Escape").result()
        wait_until(lambda: not start_and_press("Tab", "Return").exception(), "the prompt to be accepted")
        assert site.visit(Task(daemon, "a")) == ("ada",) * 3


@pytest.fixture
def tls_front(home, theirs):
    """The port of a TLS proxy before that browser, and its certificate."""
    key, certificate = home.path / "key.pem", home.path / "certificate.pem"
    home.run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost", "-keyout", key,
             "-out", certificate, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    def relay(client, *_):
        with context.wrap_socket(client, server_side=True) as outer, \
                socket.create_connection(("127.0.0.1", theirs[0])) as inner:
            while data := (source := select.select([outer, inner], [], [])[0][0]).recv(65536):
                (inner if source is outer else outer).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as server:
        server.daemon_threads, server.handle_error = True, lambda *_: None
        background(server.serve_forever, 0.05)
        yield server.server_address[1], certificate
        server.shutdown()


def test_tls_endpoints_are_verified(new_daemon, site, theirs, tls_front):
    port, certificate = tls_front
    with refused("BROWSER_GONE", "Cannot connect"):
        new_daemon().task(endpoint=f"wss://localhost:{port}{theirs[1]}")
    trusting = new_daemon(env={"SSL_CERT_FILE": certificate})
    with refused("BROWSER_GONE", "Cannot connect"):
        trusting.task(endpoint=f"wss://127.0.0.1:{port}{theirs[1]}")
    assert site.visit(trusting.task(endpoint=f"https://localhost:{port}")) == ("ada",) * 3
