"""The policy on hosts, inside the browser. What got through is read from the logs of the tests' own servers."""

import json
import uuid
from base64 import b64encode
from contextlib import ExitStack, contextmanager
from hashlib import sha1

import pytest

from harness import Daemon, Home, refused

SCRIPT = {"Content-Type": "text/javascript"}
OPEN, DENIED, UNLISTED = "open.site.localhost", "denied.site.localhost", "unlisted.localhost"

LISTS = {
    "deny": f"denyHosts = *.{DENIED}, 127.0.0.1",
    "allow": f"allowHosts = *.site.localhost, localhost\ndenyHosts = {DENIED}",
}
REFUSED = {
    "deny": [DENIED, f"below.{DENIED}", f"{DENIED}.", "127.0.0.1", "[::ffff:127.0.0.1]"],
    "allow": [DENIED, UNLISTED, "127.0.0.1"],
}

# Each way resolves once the browser has finished with the address, well or not.
WAYS = """
const ended = (target, ...events) => new Promise(done => events.forEach(name => target.addEventListener(name, done)));
const element = (tag, properties) =>
    ended(document.body.appendChild(Object.assign(document.createElement(tag), properties)), 'load', 'error');
const ask = (port, url, replies = port) => (port.postMessage(url), new Promise(done => replies.onmessage = done));
const anywhere = {
    fetch: url => fetch(url, {mode: 'no-cors'}).catch(() => {}),
    socket: url => ended(new WebSocket(url.replace('http', 'ws')), 'close'),
};
const inPages = {
    ...anywhere,
    redirect: url => anywhere.fetch('/redirect?to=' + encodeURIComponent(url)),
    image: src => element('img', {src}),
    script: src => element('script', {src}),
    style: href => element('link', {rel: 'stylesheet', href}),
    // Firefox fires no event for an error page, which is of another origin as any of these pages is.
    async frame(src) {
        const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), {src}));
        while (frame.contentDocument)
            await new Promise(requestAnimationFrame);
    },
    dedicated: url => ask(new Worker('/ways.js'), url),
    shared: url => ask(new SharedWorker('/ways.js').port, url),
    service: async url => {
        await navigator.serviceWorker.register('/ways.js');
        return ask((await navigator.serviceWorker.ready).active, url, navigator.serviceWorker);
    },
};
async function reach(url, ways) {
    for (const [name, way] of Object.entries(ways))
        await way(`${url}/${name}`);
}
if (!self.document) {
    const serve = port => port.onmessage = event =>
        reach(event.data, anywhere).then(() => (event.source ?? port).postMessage('done'));
    serve(self);
    self.onconnect = event => serve(event.ports[0]);
}
"""
ALL_WAYS = {"fetch", "socket", "redirect", "image", "script", "style", "frame",
            *(f"{worker}/{way}" for worker in ("dedicated", "shared", "service") for way in ("fetch", "socket"))}


@contextmanager
def running(ini):
    """A daemon for several tests. HOME in its INI stands for its home."""
    with ExitStack() as stack:
        home = Home()
        stack.callback(home.remove)
        home.env["MOZ_DEFAULT_PREFS"] += 'pref("network.websocket.delay-failed-reconnects", false);'
        daemon = Daemon(home, ini.replace("HOME", str(home.path)))
        stack.callback(daemon.stop)
        yield daemon.start()


@contextmanager
def task_in(daemon, **params):
    task = daemon.task(**params)
    yield task
    task.close()


def mark():
    return f"/{uuid.uuid4().hex}"


def accept_socket(handler):
    """Chromium holds back the sockets of a page on which most have failed."""
    key = handler.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    handler.wfile.write(b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                        b"Sec-WebSocket-Accept: %s\r\n\r\n" % b64encode(sha1(key.encode()).digest()))


def ways_taken(task, server, url):
    path = mark()
    for way in ALL_WAYS:
        if way.endswith("socket"):
            server.route(accept_socket, f"{path}/{way}")
    task.js(f"reach({json.dumps(url.rstrip('/') + path)}, inPages)")
    return {seen.path.removeprefix(f"{path}/") for seen in server.requests if seen.path.startswith(path)}


def open_ways(task, pages, host):
    pages.add(WAYS, "/ways.js", headers=SCRIPT)
    task.act("navigate", url=pages.add("<body><script src=/ways.js></script>", host=host))


def arrived(server, path):
    return [seen for seen in server.requests if seen.path.startswith(path)]


@pytest.fixture(scope="module", params=LISTS)
def lists(request):
    return request.param


@pytest.fixture(scope="module")
def listing(lists, engine):
    with running(f"[browser]\ntype = {engine}\n[policy]\n{LISTS[lists]}\n") as daemon:
        yield daemon


@pytest.fixture
def listed(listing):
    with task_in(listing) as task:
        yield task


@pytest.mark.parametrize("profile", [None, pytest.param("sandbox", marks=pytest.mark.soak_on_firefox)])
def test_no_way_leads_to_a_refused_host(listing, lists, pages, profile):
    with task_in(listing, profile=profile) as task:
        open_ways(task, pages, OPEN)
        assert ways_taken(task, pages, pages.url(host="localhost")) == ALL_WAYS
        for host in REFUSED[lists]:
            assert ways_taken(task, pages, pages.url(host=host)) == set(), host


@pytest.mark.soak_on_firefox
def test_a_refused_navigation_names_the_host(listed, lists, pages):
    for host in REFUSED[lists][:2]:
        path = mark()
        target = pages.url(path, host)
        detour = pages.url(f"/redirect?to={target}", OPEN)
        with refused("POLICY_DENIED", host, status="not-started"):
            listed.act("navigate", url=target)
        with refused("POLICY_DENIED", host, "Hosts", status="completed"):
            listed.act("navigate", url=detour)
        page = pages.add(f"""<a href="{target}">Link</a> <a href="{detour}">Detour</a>
            <form method=post action="{target}"><button>Send</button></form>
            <button onclick="location = '{target}'">Script</button>""", host=OPEN)
        for role, name in ("link", "Link"), ("link", "Detour"), ("button", "Send"), ("button", "Script"):
            listed.act("navigate", url=page)
            with refused("POLICY_DENIED", host, status="completed"):
                listed.act("click", role=role, name=name)
        assert not arrived(pages, path)


@pytest.mark.soak_on_firefox
def test_a_popup_reaches_no_refused_host(listed, pages):
    for host, reached in ("localhost", True), (DENIED, False):
        path = mark()
        target = pages.add("<h1>Popup</h1>", path, host)
        listed.act("navigate", url=pages.add(f'<a target=_blank href="{target}">Open</a>', host=OPEN))
        [tab] = listed.act("click", role="link", name="Open")["newTabs"]
        assert tab["url"] == target
        assert (host in tab.get("refused", "")) != reached
        assert bool(arrived(pages, path)) == reached


@pytest.mark.soak_on_firefox
def test_a_host_that_is_down_is_no_refusal(listed, pages):
    with refused("NETWORK_ERROR"):
        listed.act("navigate", url=pages.route(lambda handler: None, host=OPEN))


def test_a_service_worker_does_not_serve_a_host_that_is_refused_since(new_daemon, pages):
    worker = pages.add("onfetch = event => event.respondWith(new Response('From the worker'))", "/offline/worker.js",
                       DENIED, headers=SCRIPT)
    detour = pages.url(f"/redirect?to={pages.url('/offline/page', DENIED)}", OPEN)
    daemon = new_daemon()
    task = daemon.task()
    task.act("navigate", url=pages.add("Home", "/offline/home", DENIED))
    task.js(f"navigator.serviceWorker.register('{worker}').then(() => navigator.serviceWorker.ready).then(() => 0)")
    assert "From the worker" in task.snapshot(detour)
    daemon.stop()

    task = new_daemon(f"[policy]\ndenyHosts = {DENIED}\n", port=daemon.port).task()
    for url in detour, None:
        with refused("POLICY_DENIED", DENIED):
            task.snapshot(url)
    assert "Elsewhere" in task.snapshot(pages.add("Elsewhere"))


@pytest.mark.soak_on_firefox
def test_the_proxy_of_the_environment_is_no_way_round(home, new_daemon, engine, pages):
    """The server plays the proxy. It is asked for whole addresses, where a server is asked for paths."""
    env = {"http_proxy": pages.url(), "no_proxy": "<-loopback>"}
    home.env["MOZ_DEFAULT_PREFS"] += 'pref("network.proxy.allow_hijacking_localhost", true);'
    for policy, reached in ("", True), (f"denyHosts = {DENIED}", False), ("allowHosts = localhost", False):
        daemon = new_daemon(f"[browser]\ntype = {engine}\n[policy]\n{policy}\n", env)
        task, url = daemon.task(), pages.url(mark(), DENIED)
        task.act("navigate", url=pages.url("/status/200", "localhost"))
        task.js(f"fetch('{url}', {{mode: 'no-cors'}}).then(() => 0, () => 0)")
        assert bool(arrived(pages, url)) == reached, policy
        daemon.stop()


def test_lists_rule_out_what_would_escape_them(new_daemon, pages):
    daemon = new_daemon(f"[policy]\ndenyHosts = {DENIED}\n[chromium]\nextraArgs = --proxy-server={pages.url()}\n")
    with refused("BROWSER_CONFLICT", "--proxy-server", "denyHosts"):
        daemon.task(browser="chromium")
    path = mark()
    with refused("POLICY_DENIED", "already running"):
        daemon.task(endpoint=pages.url(path))
    assert not arrived(pages, path)
