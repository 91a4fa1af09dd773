"""Cookies, web storage and storage states. Private contexts keep them from the other tests' profile."""

import json
import time
from contextlib import nullcontext

import pytest
from harness import refused


def names(task, **params):
    return sorted(cookie["name"] for cookie in task.call("cookies", **params)["cookies"])


def items(task, **params):
    return {item["name"]: item.get("value") for item in task.call("storage", **params)["items"]}


def test_cookies_and_storage_are_read_set_and_cleared(new_task, pages, engine):
    task = new_task(profile="sandbox")
    with refused("INVALID_PARAMS", "no site"):
        task.call("cookies", action="clear")
    url = pages.add("<h1>Shop</h1>", headers={"Set-Cookie": "sid=s1; HttpOnly; Path=/; SameSite=Strict"})
    task.snapshot(url)
    assert task.call("cookies")["cookies"] == [{"name": "sid", "value": "s1", "domain": "127.0.0.1", "path": "/",
                                                "expires": -1, "httpOnly": True, "secure": False, "sameSite": "Strict"}]

    task.ctl("cookies", "set", "theme", "dark")
    task.call("cookies", action="set", name="wide", value="1", domain=".example.test")
    task.call("cookies", action="set", name="narrow", value="1", url="https://example.test")
    assert task.js("document.cookie") == "theme=dark"
    task.call("cookies", action="set", name="größe", value="M")
    assert task.js("document.cookie") == "theme=dark; größe=M"
    task.js("document.cookie = 'größe=名ü; Path=/'")
    with refused("INVALID_PARAMS", "refused") if engine == "firefox" else nullcontext():
        task.call("cookies", action="set", name="größe", value="ü")
    assert task.call("cookies", name="größe")["cookies"][0]["value"] == ("名ü" if engine == "firefox" else "ü")
    assert task.call("cookies", action="clear", name="größe") == {"cleared": 1}
    assert task.js("document.cookie") == "theme=dark"
    assert names(task, url="https://www.example.test/x") == ["wide"]
    assert names(task, domain="example.test") == ["narrow", "wide"]
    assert names(task, domain="ample.test") == []
    for bad in {"name": "__Host-x"}, {"value": "hunter2" * 1000}, {"value": "a;b"}, {"expires": 5}:
        with refused("INVALID_PARAMS") as caught:
            task.call("cookies", action="set", **{"name": "x", "value": "hunter2", **bad})
        assert "hunter2" not in caught.value.message
    with refused("INVALID_PARAMS", "value"):
        task.call("cookies", action="clear", value="dark")
    assert task.call("cookies", action="clear", name="theme") == {"cleared": 1}
    assert task.call("cookies", action="clear") == {"cleared": 1}
    assert names(task, all=True) == ["narrow", "wide"]
    task.call("cookies", action="clear", all=True)
    assert names(task, all=True) == []

    task.js("localStorage.big = 'x'.repeat(500); sessionStorage.step = '2'")
    task.ctl("storage", "set", "getItem", "切")
    assert task.js("Storage.prototype.getItem.call(localStorage, 'getItem')") == "切"
    assert items(task, maxChars=100) == {"big": None, "getItem": "切"}
    assert items(task, key="big") == {"big": "x" * 500}
    with refused("LIMIT_EXCEEDED", "full"):
        task.call("storage", action="set", key="huge", value="x" * 6_000_000)
    task.call("storage", action="clear", key="big")
    assert items(task) == {"getItem": "切"}
    task.call("storage", action="clear")
    assert (items(task), items(task, area="session")) == ({}, {"step": "2"})


@pytest.mark.soak_on_firefox
def test_a_state_moves_a_login_to_another_task(new_task, pages, tmp_path, engine):
    source, target = new_task(profile="sandbox"), new_task(profile="sandbox")
    here, there = pages.url().rstrip("/"), pages.url(host="localhost").rstrip("/")
    for host in "localhost", "127.0.0.1":
        source.snapshot(pages.add(f"<script>localStorage.token = 'of {host}'; localStorage.packed = '\\ud800'</script>",
                                  host=host, headers={"Set-Cookie": f"sid={host}; HttpOnly; Path=/; Max-Age=5000"}))

    worker = pages.add("onfetch = (event) => event.respondWith(fetch('/by-worker'))", "/state-worker.js",
                       headers={"Content-Type": "text/javascript"})
    if engine == "chromium":  # where a site's worker is kept away from the spare tab
        source.js(f"navigator.serviceWorker.register('{worker}').then(() => navigator.serviceWorker.ready)"
                  ".then(() => 1)")
        source.act("navigate", url="about:blank")

    file = tmp_path / "state.json"
    assert '"packed" of' in source.ctl("storage", "export", file).stdout.replace("\\", "")
    state = json.loads(file.read_text())
    assert file.stat().st_mode & 0o777 == 0o600
    assert state["origins"] == [{"origin": there, "localStorage": [{"name": "token", "value": "of localhost"}]},
                                {"origin": here, "localStorage": [{"name": "token", "value": "of 127.0.0.1"}]}]
    part = json.loads(source.ctl("storage", "export", "--origins", here).stdout)
    assert ([cookie["value"] for cookie in part["cookies"]], len(part["origins"])) == (["127.0.0.1"], 1)

    for key, wrong in {"expires": time.time() * 1000, "domain": "", "value": 5}.items():
        with refused("INVALID_PARAMS", "Cookie 2", key, status="not-started"):
            target.call("storage", action="import",
                        state={**state, "cookies": [state["cookies"][0], {**state["cookies"][1], key: wrong}]})
    file.write_text('{"cookies": [{"value": hunter2}]}')
    complaint = target.ctl("storage", "import", file, status=2).stderr
    assert "line 1" in complaint and "hunter2" not in complaint
    assert names(target, all=True) == []

    extension = {"name": "ext", "value": "1", "domain": "localhost", "hostOnly": True, "sameSite": "no_restriction",
                 "expirationDate": time.time() + 5000.5, "storeId": None}
    stale = {**state["cookies"][0], "value": "old", "expires": 1000}
    saved = json.dumps({**state, "cookies": [*state["cookies"], extension, stale]}, indent=2)
    file.write_text(saved, encoding="utf-8-sig", newline="\r\n")
    reply = json.loads(target.ctl("--json", "storage", "import", file).stdout)["data"]
    assert (reply["cookies"], reply["items"]) == (3, 2) and "expired" in reply["skipped"][0]
    assert not pages.seen("browseruse-storage") + pages.seen("by-worker")
    assert len(target.call("get_browser_state")["tabs"]) == 1

    url = pages.add("<h1>Account</h1>", "/imported", host="localhost")
    target.snapshot(url)
    assert sorted(pages.seen("/imported")[-1].headers["Cookie"].split("; ")) == ["ext=1", "sid=localhost"]
    assert target.js("[localStorage.token, document.cookie]") == ["of localhost", "ext=1"]
    assert all(cookie in target.call("cookies", all=True)["cookies"] for cookie in state["cookies"])


def test_a_partitioned_cookie_is_never_exported_without_its_partition(new_task, pages, engine):
    task = new_task(profile="sandbox")
    frame = pages.add("Inner", host="localhost", headers={"Set-Cookie": "e=1; SameSite=None; Secure; Partitioned"})
    task.snapshot(pages.add(f'<iframe src="{frame}"></iframe>'), waitUntil="load")
    reply = task.call("storage", action="export")
    if engine == "firefox":
        assert reply["state"]["cookies"] == [] and "partition" in reply["skipped"][0]
    else:
        assert [(cookie["name"], "partitionKey" in cookie) for cookie in reply["state"]["cookies"]] == [("e", True)]
