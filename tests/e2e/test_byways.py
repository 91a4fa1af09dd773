"""Courses of events that a protocol tells in an unusual way, or not at all. Both engines must come out the same."""

import threading
from pathlib import Path

import pytest
from harness import refused, wait_until
from harness.support import free_port

soak = pytest.mark.soak


@pytest.fixture
def only_firefox(engine):
    if engine != "firefox":
        pytest.skip("particular to Firefox")


def click(task, name, **params):
    return task.act("click", role="button", name=name, **params)


def is_settled(reply):
    return reply.get("settled", True)


@soak
def test_a_popup_is_waited_for_only_if_it_is_on_its_way(task, pages):
    near, far = (pages.url("/slow?ms=300&body=Here", host) for host in ("127.0.0.1", "localhost"))
    for url, features in ("", ""), ("", "noopener"), (near, ""), (far, ""), (far, "noopener"):
        task.snapshot(pages.add(f"<button onclick=\"open('{url}', '', '{features}')\">Open</button>"))
        reply = click(task, "Open")
        assert ([tab["url"] for tab in reply["newTabs"]], is_settled(reply)) == ([url or "about:blank"], True)


def test_an_error_page_for_a_garbled_answer_is_a_network_error(only_firefox, task, pages):
    with refused("NETWORK_ERROR", "contentEncodingError", status="completed"):
        task.act("navigate", url=pages.add("Not packed", headers={"Content-Encoding": "gzip"}))
    assert task.snapshot(pages.add("Sound")) == '"Sound"'


def test_a_redirect_that_is_not_followed_ends_its_request(task, pages):
    task.snapshot(pages.add("""<button onclick="Promise.all([fetch('/status/300'), fetch('/status/302'),
        fetch('/redirect?to=/status/200', { redirect: 'manual' })].map(async r => (await r).text()))
        .then(() => this.after('Done'))">Go</button>"""))
    reply = click(task, "Go")
    assert (reply["diff"], is_settled(reply)) == ('+ "Done"', True)


def test_a_page_that_the_server_confirms_has_its_own_status(only_firefox, task, pages):
    def respond(handler):
        known = handler.headers.get("If-None-Match")
        handler.answer("" if known else "Same", 304 if known else 200, {"ETag": '"1"', "Cache-Control": "no-cache"})

    assert task.act("navigate", url=pages.route(respond) + "?confirmed")["status"] == 200
    assert task.act("reload")["status"] == 200
    assert "If-None-Match" in pages.seen("?confirmed")[-1].headers


def test_a_navigation_that_the_page_asks_about_is_followed_to_its_end(task, pages):
    def leave(url):
        task.snapshot(pages.add(f'<script>onbeforeunload = e => e.preventDefault()</script><a href="{url}">Leave</a>'))
        assert task.act("click", role="link")["dialog"]["type"] == "beforeunload"
        while "dialog" in (reply := task.act("dialog", accept=True)):  # Firefox asks again for its error page
            pass
        return reply

    reply = leave(pages.url("/slow?ms=900&body=Away"))
    assert (reply["diff"], reply["status"]) == ('"Away"', 200)
    with refused("NETWORK_ERROR"):
        leave(f"http://127.0.0.1:{free_port()}/")


def test_a_dialog_goes_with_its_frame(only_firefox, task, pages):
    release = threading.Event()
    gate = pages.route(lambda handler: release.wait() and handler.answer())
    inner = pages.add("<button onclick=\"alert('Hello')\">Greet</button>", host="localhost")
    task.snapshot(pages.add(f'<iframe src="{inner}"></iframe>Outer'), waitUntil="load")
    task.act("wait", expectText="Greet")
    task.js(f"void fetch('{gate}').then(() => document.querySelector('iframe').remove())")
    try:
        assert click(task, "Greet")["dialog"]["message"] == "Hello"
    finally:
        release.set()
    wait_until(lambda: "dialog" not in task.call("get_browser_state")["tabs"][0], "the dialog to go")
    assert task.snapshot() == '"Outer"'


def test_headers_that_are_no_utf8_or_end_in_blanks(only_firefox, task, pages):
    task.snapshot(pages.add("", headers={"X-Name": "Zoë"}))
    page = task.call("network", request=task.call("network", types=["document"])["requests"][-1]["id"])
    assert {name.lower(): value for name, value in page["responseHeaders"].items()}["x-name"] == "Zoë"

    task.call("emulate", origin=pages.url().rstrip("/"), headers={"X-Added": " a "})
    task.js("fetch('/status/200?odd-headers', { headers: { 'X-Name': 'Zoë' } }).then(r => r.text())")
    sent = pages.seen("?odd-headers")[-1].headers
    assert (sent["X-Name"], sent["X-Added"]) == ("Zoë", "a")

    task.call("route", action="mock", url="/mocked", headers={"X-Added": " b "})
    assert task.js("fetch('/mocked').then(r => r.headers.get('X-Added'))") == "b"


def test_a_file_replaces_one_of_the_same_name_and_size(task, pages, tmp_path):
    task.snapshot(pages.add("<input type=file aria-label=File><button onclick='previousSibling.click()'>Pick</button>"))
    for ref, text in ("e1", "one"), ("e1", "two"), ("e2", "six"):
        (tmp_path / "a.txt").write_text(text)
        task.ctl("upload", ref, tmp_path / "a.txt")
        assert task.js("document.querySelector('input').files[0].text()") == text


def start_download(task, n):
    task.act("click", role="link", settle=False)
    wait_until(lambda: len(task.call("downloads")["downloads"]) == n, "the download")


@pytest.fixture
def held(pages):
    """The address of a file of 8192 bytes, and the event that lets its second half go."""
    release = threading.Event()

    def respond(handler):
        handler.answer(b"a" * 4096, headers={"Content-Type": "application/octet-stream", "Content-Length": 8192,
                                             "Cache-Control": "no-store"})
        release.wait()
        handler.wfile.write(b"b" * 4096)

    yield pages.route(respond), release
    release.set()


def test_one_address_is_downloaded_twice_at_once(task, pages, held):
    url, release = held
    task.snapshot(pages.add(f'<a href="{url}" download="twice.bin">Get</a>'))
    for n in 1, 2:
        start_download(task, n)
    release.set()
    paths = {Path(task.call("downloads", wait=True)["path"]) for _ in range(2)}
    assert [path.stat().st_size for path in paths] == [8192] * 2


@soak
def test_a_download_outlives_its_tab(task, pages, held):
    url, release = held
    task.snapshot(pages.add(f'<a href="{url}">Get</a>'))
    start_download(task, 1)
    task.call("new_tab")
    task.call("close_tab", tabId="t1")
    release.wait(45)  # for the browser to collect what is left of the tab
    release.set()
    assert task.call("downloads", wait=True)["bytes"] == 8192


def test_a_picture_of_a_page_in_quirks_mode_that_cannot_scroll(task, pages):
    task.snapshot(pages.add("<style>html, body { overflow: hidden }</style>"
                            "<div style='position: fixed; top: 300px; width: 100px; height: 100px'>Fixed</div>"))
    for params, height in ({"fullPage": True}, 720), ({"selector": "div"}, 100):
        assert int.from_bytes(Path(task.call("screenshot", **params)["path"]).read_bytes()[20:24], "big") == height


def test_a_picture_of_a_page_in_quirks_mode_is_whole(task, pages):
    task.snapshot(pages.add("<div style='position: absolute; top: 2000px; width: 100px; height: 100px'>Low</div>"))
    for params, height in ({"fullPage": True}, 2100), ({"selector": "div"}, 100):
        assert int.from_bytes(Path(task.call("screenshot", **params)["path"]).read_bytes()[20:24], "big") == height
    assert task.js("getComputedStyle(document.documentElement).minHeight") == "0px"
