"""The policy on certificates, files and uploads, inside the browser."""

import os
import select
import socket
import ssl
import subprocess

import pytest

from harness import Pages, refused
from harness.pages import Handler
from test_policy import OPEN, UNLISTED, arrived, mark, open_ways, running, task_in, ways_taken

SECRET = "the combination is 1234"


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
        task.act("click", role="link", name="Get")
        saved = task.call("downloads", wait=True)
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
