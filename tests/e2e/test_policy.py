"""The URL and file policy, inside the browser. What got through is read from the logs of the tests' own servers."""

import json
import os
import select
import socket
import ssl
import subprocess
import uuid
from base64 import b64encode
from contextlib import ExitStack, contextmanager
from hashlib import sha1

import pytest

from harness import Daemon, Home, Pages, refused
from harness.pages import Handler

SCRIPT = {"Content-Type": "text/javascript"}
OPEN, DENIED, UNLISTED = "open.site.localhost", "denied.site.localhost", "unlisted.localhost"
SECRET = "the combination is 1234"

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


@pytest.mark.parametrize("profile", [None, "sandbox"])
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


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """Serves one self-signed certificate, which names every host of the tests."""
    pem = tmp_path_factory.mktemp("tls") / "server.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=test", "-addext", f"subjectAltName=DNS:{OPEN},DNS:{UNLISTED}",
                    "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    server = Pages()
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    server.handle_error = lambda *refused_handshake: None
    with server:
        yield server


def secure(url):
    return url.replace("http:", "https:", 1)


@pytest.mark.soak_on_firefox
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_https_goes_through_the_proxy_in_a_tunnel(new_daemon, tls, browser):
    tunnels = []

    class Tunnel(Handler):
        def do_CONNECT(self):
            if self.headers["Proxy-Authorization"] != "Basic YWRhOmh1c2g=":
                return self.answer("", 407, {"Proxy-Authenticate": 'Basic realm="proxy"'})
            if not self.path.endswith(".shop.test:443"):
                return self.answer("", 403)
            tunnels.append(self.path)
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(("127.0.0.1", tls.port)) as site:
                ends = {site: self.connection, self.connection: site}
                while data := (end := select.select(ends, [], [])[0][0]).recv(65536):
                    ends[end].sendall(data)

    with Pages() as proxy:
        proxy.RequestHandlerClass = Tunnel
        task = new_daemon(f"[browser]\ntype = {browser}\nproxy = http://ada:hush@127.0.0.1:{proxy.port}\n"
                          "[policy]\ninsecureHosts = www.shop.test\ndenyHosts = admin.shop.test\n").task()
        path, file = mark(), mark()
        tls.add(f'<a href="{file}" download>Get</a>', path)
        tls.add("figures", file, headers={"Content-Disposition": "attachment; filename=a.csv"})
        with refused("NETWORK_ERROR"):
            task.snapshot(f"https://other.shop.test{path}")
        with refused("POLICY_DENIED"):
            task.snapshot(f"https://admin.shop.test{path}")
        assert set(tunnels) == {"other.shop.test:443"} and not tls.seen(path)
        if browser == "firefox":  # it accepts no certificate that does not verify
            return

        assert "Get" in task.snapshot(f"https://www.shop.test{path}")
        assert [seen.headers["Proxy-Authorization"] for seen in tls.seen(path)] == [None]
        task.act("click", role="link", settle=False)
        with refused("NETWORK_ERROR", "Navigate to its address"):
            task.call("downloads", wait=True)
        task.act("navigate", url=f"https://www.shop.test{file}")
        assert task.call("downloads", wait=True)["bytes"] == len("figures")


@pytest.fixture(scope="module")
def opened():
    """A daemon with insecureHosts and fileDirs, and these files in its home."""
    with running(f"[browser]\ntype = chromium\ndebugPort = auto\n"
                 f"[policy]\ninsecureHosts = {OPEN}\nfileDirs = HOME/open\n") as daemon:
        home = daemon.home.path
        for directory in "open", "open/profile", "closed":
            (home / directory).mkdir()
            (home / directory / "note.txt").write_text("plain" if directory == "open" else SECRET)
            (home / directory / "code.js").write_text(f"ran.push('{directory}')")
        (home / "open/profile/Local State").write_text("{}")
        (home / "open/link").symlink_to(home / "closed")
        yield daemon


@pytest.fixture(scope="module")
def attaching(opened):
    """Another daemon with the same policy, and the endpoint of the first one's browser."""
    port = opened.call("start", "host")["browser"]["debugPort"]
    with running(f"[policy]\ninsecureHosts = {OPEN}\nfileDirs = {opened.home.path}/open\n") as daemon:
        yield daemon, f"http://127.0.0.1:{port}"


@pytest.fixture(params=["profile", "sandbox", "attached"])
def visitor(request, opened):
    daemon, endpoint = request.getfixturevalue("attaching") if request.param == "attached" else (opened, None)
    with task_in(daemon, endpoint=endpoint, profile="sandbox" if request.param == "sandbox" else None) as task:
        yield task


def test_a_bad_certificate_passes_on_insecure_hosts_alone(visitor, tls, pages):
    assert "Trusted" in visitor.snapshot(secure(tls.add("<h1>Trusted</h1>", host=OPEN)))

    path = mark()
    other = secure(tls.add("<h1>Other</h1>", path, UNLISTED))
    for url in other, secure(tls.url(f"/redirect?to={other}", OPEN)):
        with refused("NETWORK_ERROR", "ERR_CERT_AUTHORITY_INVALID"):
            visitor.act("navigate", url=url)
    visitor.act("navigate", url=pages.add(f'<a href="{other}">Other</a> <iframe src="{other}"></iframe>'))
    with refused("NETWORK_ERROR", "ERR_CERT_AUTHORITY_INVALID"):
        visitor.act("click", role="link", name="Other")
    assert not arrived(tls, path)

    open_ways(visitor, pages, "localhost")
    assert ways_taken(visitor, tls, secure(tls.url(host=OPEN))) >= {"fetch", "socket", "image", "script", "frame"}
    visitor.js("delete inPages.frame")  # a page never hears that its frame's certificate was refused
    assert ways_taken(visitor, tls, secure(tls.url(host=UNLISTED))) == set()


def test_no_bad_certificate_passes_by_default(task, tls):
    with refused("NETWORK_ERROR"):
        task.act("navigate", url=secure(tls.add("<h1>Trusted</h1>", host=OPEN)))


def test_a_file_is_no_way_to_other_files(visitor, opened):
    home = opened.home.path
    places = ["../closed", "link", "profile"]
    page = home / "open/page.html"
    page.write_text("<script>ran = []</script><a href=..>up</a> <a href=.>here</a>" + "".join(
        f'<a href="{place}/note.txt">to {place}</a> <iframe src="{place}/note.txt"></iframe>'
        f'<script src="{place}/code.js"></script>' for place in [".", *places]))

    text = visitor.snapshot(page.as_uri())
    assert "plain" in text and SECRET not in text
    assert visitor.js("ran") == ["open"]
    for name in "up", *(f"to {place}" for place in places):
        with refused("POLICY_DENIED", str(home), status="completed"):
            visitor.act("click", role="link", name=name)
        with refused("POLICY_DENIED"):
            visitor.snapshot()
        visitor.act("back")
    visitor.act("click", role="link", name="here")
    assert "note.txt" in visitor.snapshot()

    for place in places:
        with refused("POLICY_DENIED", status="not-started"):
            visitor.act("navigate", url=f"file://{home}/open/{place}/note.txt")


def test_a_popup_is_no_way_to_other_files(visitor, opened):
    page = opened.home.path / "open/opener.html"
    page.write_text('<a target=_blank href="note.txt">In</a> <a target=_blank href="../closed/note.txt">Out</a>')
    visitor.act("navigate", url=page.as_uri())
    tabs = [visitor.act("click", role="link", name=name)["newTabs"][0]["id"] for name in ("In", "Out")]
    visitor.call("switch_tab", tabId=tabs[0])
    assert "plain" in visitor.snapshot()
    with refused("POLICY_DENIED", "closed/note.txt"):
        visitor.call("switch_tab", tabId=tabs[1])
        visitor.snapshot()


def test_firefox_opens_no_file(new_daemon, tmp_path):
    task = new_daemon(f"[policy]\nfileDirs = {tmp_path}\n").task(browser="firefox")
    with refused("UNSUPPORTED", "fileDirs"):
        task.act("navigate", url=tmp_path.as_uri())


@pytest.mark.parametrize("url", ["file:///", "chrome://version", "about:config", "javascript:alert()",
                                 "view-source:about:blank"])
def test_other_schemes_are_refused(task, url):
    with refused("POLICY_DENIED", status="not-started"):
        task.act("navigate", url=url)


def test_uploads(opened, pages):
    home = opened.home.path
    download = pages.add("fetched", headers={"Content-Disposition": "attachment; filename=report.txt"})

    def upload(**params):
        task.act("upload", selector="input", **params)
        return task.js("document.querySelector('input').files[0].text()")

    def hand_over(path):
        with open(path) as file:
            return upload(files=[{"name": "given.txt", "fd": 0}], fds=[file.fileno()])

    with task_in(opened) as task:
        task.act("navigate", url=pages.add(f'<input type=file> <a href="{download}">Get</a>'))
        [saved] = task.act("click", role="link", name="Get")["downloads"]
        assert upload(paths=[saved["path"]]) == "fetched"
        assert hand_over(home / "closed/note.txt") == SECRET
        assert upload(paths=[f"{home}/open/note.txt"]) == "plain"

        marker = next(opened.home.config.glob("profiles/*/browseruse.json"))
        planted = f"{saved['path']}.link"
        os.symlink(home / "closed/note.txt", planted)
        for path in (home / "closed/note.txt", home / "closed/missing", f"{home}/open/../closed/note.txt",
                     home / "open/link/note.txt", home / "open/profile/note.txt", planted, marker):
            with refused("POLICY_DENIED", status="not-started"):
                upload(paths=[str(path)])
        for path in marker, home / "open/profile/note.txt":
            with refused("POLICY_DENIED", "profile", status="not-started"):
                hand_over(path)
        assert task.js("document.querySelector('input').files[0].name") == "note.txt"
