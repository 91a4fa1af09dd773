"""route, extra headers, set_credentials and the proxy."""

import base64
import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness import Pages, refused, wait_until
from harness.browsers import debugging_port, plain_chromium


def fetch(task, url, **options):
    return task.js(f"""fetch({json.dumps(url)}, {json.dumps(options)})
        .then(async r => r.status + ' ' + await r.text(), () => 'failed')""")


def basic(credentials):
    return "Basic " + base64.b64encode(credentials.encode()).decode()


def protect(pages, credentials, host="127.0.0.1"):
    def respond(handler):
        if handler.headers["Authorization"] == basic(credentials):
            handler.answer("Welcome")
        else:
            handler.answer("Who?", 401, {"WWW-Authenticate": 'Basic realm="test"'})

    return pages.route(respond, host=host)


def test_routes_block_and_mock_for_one_task(task, new_task, pages):
    page, api = pages.add("<p>Shop"), pages.add("real", headers={"Cache-Control": "max-age=600"})
    other = new_task()
    for each in task, other:
        each.snapshot(page)
    assert fetch(task, api) == "200 real"

    task.call("route", action="block", url=api)
    task.ctl("route", "mock", api + "?a=*&z", "--status", "418", "--body", '{"é": 1}', "--times", "1")
    assert [fetch(task, api + "?a=1&z") for _ in range(2)] == ['418 {"é": 1}', "failed"]
    assert [route["hits"] for route in task.call("route")["routes"]] == [1, 1]
    assert (fetch(task, api), fetch(other, api)) == ("failed", "200 real")

    foreign = pages.add("real", host="localhost")
    task.call("route", action="mock", url=urlsplit(foreign).path, method="put", body="stored")
    assert fetch(task, foreign, method="PUT", headers={"X-Own": "1"}) == "200 stored"
    assert fetch(task, urlsplit(foreign).path) == "200 real"

    task.call("route", action="mock", url="/made-up", body="<h1>Made up</h1>")
    task.call("new_tab", url=pages.url("/made-up"))
    assert "Made up" in task.snapshot()
    frame = pages.add("<script>fetch('/made-up').then(r => r.text()).then(t => parent.postMessage(t, '*'))</script>",
                      host="localhost")
    task.snapshot(pages.add(f"<script>onmessage = e => window.got = e.data</script><iframe src={frame}></iframe>"))
    assert wait_until(lambda: task.js("window.got")) == "<h1>Made up</h1>"

    task.snapshot(pages.add(f"<a href={page} target=_blank>Open</a>"))
    task.call("switch_tab", tabId=task.act("click", role="link", name="Open")["newTabs"][0]["id"])
    task.act("wait", expectUrl=page)
    assert fetch(task, "/made-up") == "200 <h1>Made up</h1>"

    assert len(task.call("route", action="remove", url=api)["routes"]) == 3
    assert fetch(task, api) == "200 real"
    assert task.call("route", action="clear") == {"routes": []}
    assert fetch(task, "/made-up").startswith("404")

    for words, params in {
        "needs it": {"action": "block"},
        "No route": {"action": "remove", "url": "x"},
        "only for": {"action": "block", "url": "x", "body": "y"},
        "one line": {"action": "mock", "url": "x", "headers": {"A": "b\r\nC: d"}},
    }.items():
        with refused("INVALID_PARAMS", words, status="not-started"):
            task.call("route", **params)


def test_extra_headers_reach_only_their_origin(task, pages):
    own, foreign = pages.add("own"), pages.add("foreign", host="localhost")

    def received(url):
        return [seen for seen in pages.requests if seen.path == urlsplit(url).path][-1].headers["X-Key"]

    for name in "host", "Proxy-Authorization":
        with refused("INVALID_PARAMS", name):
            task.call("emulate", origin=pages.url(), headers={name: "x"})
    reply = task.call("emulate", origin=pages.url(), headers={"X-Key": "hush"})
    assert reply["headers"] == {pages.url().rstrip("/"): ["X-Key"]}
    task.snapshot(own)
    task.snapshot(pages.url(f"/redirect?to={foreign}"))
    assert (received(own), received(foreign)) == ("hush", None)
    assert pages.seen(f"to={foreign}")[-1].headers["X-Key"] == "hush"
    task.call("emulate", reset=True)
    task.snapshot(own)
    assert received(own) is None


def test_credentials_go_only_to_their_origin(task):
    with Pages() as pages:  # the browser remembers what an origin has accepted
        own, foreign = protect(pages, "ada:pä:ss"), protect(pages, "ada:pä:ss", "localhost")
        assert task.call("snapshot", url=own)["status"] == 401
        task.call("set_credentials", origin=own, username="ada", password="wrong")
        task.snapshot(pages.add("<p>Public"))
        assert fetch(task, own) == "401 Who?"
        assert "pä" not in task.ctl("set-credentials", own, "ada", "pä:ss").stdout
        assert "Welcome" in task.snapshot(own)

        task.snapshot(pages.add("<p>Public", host="localhost"))
        task.call("emulate", origin=foreign, headers={"X-Held": "1"})  # so that its challenge comes to the service
        assert fetch(task, foreign) == "401 Who?"
        assert not any(seen.headers["Authorization"] for seen in pages.requests if "localhost" in seen.headers["Host"])


def test_an_attached_browser_takes_credentials_and_routes_but_no_proxy(home, new_daemon, pages):
    directory = home.path / "theirs"
    with plain_chromium(home, directory, "--remote-debugging-port=0"):
        endpoint = f"http://127.0.0.1:{debugging_port(directory)[0]}"
        with refused("BROWSER_CONFLICT", "proxy"):
            new_daemon(f"[browser]\nproxy = {pages.url()}\n").task(endpoint=endpoint)

        task, url = new_daemon().task(endpoint=endpoint), protect(pages, "ada:own")
        task.call("set_credentials", origin=url, username="ada", password="own")
        task.call("route", action="mock", url="/made-up", body="mocked")
        assert "Welcome" in task.snapshot(url)
        assert fetch(task, "/made-up") == "200 mocked"


@pytest.mark.soak_on_firefox
def test_the_proxy_gets_its_password_and_only_what_the_policy_allows(engine, new_daemon, pages):
    def respond(handler):
        if handler.headers["Proxy-Authorization"] != basic("ada:p@ss/1"):
            handler.answer("", 407, {"Proxy-Authenticate": 'Basic realm="proxy"'})
        elif "private" in handler.path and handler.headers["Authorization"] != basic("bob:own"):
            handler.answer("", 401, {"WWW-Authenticate": 'Basic realm="site"'})
        else:
            handler.answer("Through the proxy", headers={"Access-Control-Allow-Origin": "*"})

    with Pages() as proxy:  # it answers for every host itself
        for path in "/page", "/private":
            proxy.route(respond, path)
        daemon = new_daemon(f"[browser]\ntype = {engine}\nproxy = http://ada:p@ss%2F1@127.0.0.1:{proxy.port}\n"
                            "[policy]\nallowHosts = *.shop.test, localhost\ndenyHosts = admin.shop.test\n")
        assert "p@ss" not in json.dumps(daemon.call("get_config"))
        task = daemon.task()
        task.call("set_credentials", origin="http://www.shop.test", username="bob", password="own")
        assert "Through the proxy" in task.snapshot("http://www.shop.test/page")
        assert "Through the proxy" in task.snapshot("http://www.shop.test/private")
        assert fetch(task, "http://api.shop.test/page") == "200 Through the proxy"

        local = pages.add("Direct", host="localhost")
        assert "Direct" in task.snapshot(local)
        for url in "http://admin.shop.test/page?no", "http://other.test/page?no", proxy.url("/page?no"):
            assert fetch(task, url, mode="no-cors") == "failed"
        assert not proxy.seen("?no") and not proxy.seen(local)
        assert not any(seen.headers["Proxy-Authorization"] for seen in pages.requests)


def test_routes_and_the_journal_do_not_give_a_secret_away(home, new_daemon, pages):
    file = home.path / "shop.secret"
    file.touch(0o600)
    file.write_text("hush-hush")
    daemon = new_daemon(f"[secret shop]\nfile = {file}\norigins = {pages.url().rstrip('/')}\n")
    url = pages.add("""<input oninput="console.log(value);
        fetch('/status/204?' + value, {method: 'POST', body: value})">""")
    mocking, task = daemon.task(), daemon.task()
    mocking.call("route", action="mock", url="/app.js")
    mocking.snapshot(url)
    with refused("POLICY_DENIED", "mocked"):
        mocking.act("fill", selector="input", secret="shop")

    task.snapshot(url)
    task.act("fill", selector="input", secret="shop")
    with refused("POLICY_DENIED", "secret"):
        task.call("route", action="mock", url="/app.js")
    assert task.call("network", status=204, wait=True, reveal=True, maxChars=4)["requestBody"] == "[sec"
    assert task.call("network", url="?hus")["requests"] == task.call("console", find="hus")["entries"] == []
    assert "hush" not in Path(task.call("network", har=True, reveal=True)["path"]).read_text()
