"""The HTTP front end and the event log, on a real socket."""

import json
import queue
import socket
import subprocess
import threading
import time
from contextlib import ExitStack
from email.utils import parsedate_to_datetime
from itertools import islice
from pathlib import Path

import pytest
from gi.repository import Gio

from harness import PATIENCE, background, free_port, refused, wait_until
from harness.daemon import INTERFACE, OBJECT
from harness.managed import install_user, run
from harness.web import Web, read_events

pytestmark = pytest.mark.soak_on_firefox

STREAM = {"Accept": "text/event-stream"}
UPGRADE = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13",
           "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg=="}


@pytest.fixture
def web(shared):
    return Web.of(shared)


def outcome(response):
    return response.status, json.load(response).get("error", {}).get("code")


def dial(web, data=b""):
    peer = socket.create_connection(("127.0.0.1", web.port), PATIENCE)
    peer.sendall(data)
    return peer


def head(web, length, more=""):
    return (f"POST /command HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {web.token}\r\n"
            f"Content-Length: {length}\r\n{more}\r\n").encode()


def until_end(events, task_id):
    """The events of a task, to the end of its next call."""
    taken = []
    for event in events:
        if event.data.get("task") == task_id:
            taken.append(event)
            if event.type in ("done", "error"):
                return taken


def test_commands_share_a_connection_and_fail_with_a_fitting_status(web, task, pages):
    connection = web.connect()

    def post(method, task_id=task.id, **params):
        return web.post(method, task_id, connection=connection, **params)

    page = json.load(post("snapshot", url=pages.add("<button disabled>切</button>")))
    assert page["ok"] and page["data"]["text"].startswith('button "切" [e1]')
    first = connection.sock
    assert outcome(post("snapshoot")) == (400, "INVALID_PARAMS")
    assert outcome(post("snapshot", url="ftp://localhost/")) == (403, "POLICY_DENIED")
    assert outcome(post("snapshot", "absent")) == (404, "TASK_NOT_FOUND")
    assert outcome(post("start")) == (409, "TASK_EXISTS")
    assert outcome(post("evaluate", expression="absent")) == (422, "SCRIPT_ERROR")
    assert outcome(post("evaluate", expression="new Promise(() => {})", timeoutMs=50)) == (504, "TIMEOUT")
    for body in b"", b"{", b'{"method": "list_tasks"}\0':
        assert outcome(web.request("POST", "/command", body, connection=connection)) == (400, "INVALID_PARAMS")
    large = "x" * (1 << 20)
    assert json.load(post("evaluate", expression=f"'{large}'.repeat(6)"))["data"]["result"] == large * 6
    assert connection.sock is first


def test_curl_shows_the_steps_of_a_batch_one_by_one(web, task, pages):
    gates = [threading.Event() for _ in range(3)]
    urls = [pages.route(lambda handler, gate=gate: (gate.wait(PATIENCE), handler.answer("<h1>Open</h1>")))
            for gate in gates]
    steps = [{"method": "act", "params": {"kind": "navigate", "url": url}} for url in urls]
    with subprocess.Popen(["curl", "-qsN", "--noproxy", "*", f"http://127.0.0.1:{web.port}/command",
                           "-H", f"Authorization: Bearer {task.ctl('token').stdout.strip()}",
                           "-H", "Accept: text/event-stream",
                           "-d", json.dumps({"id": task.id, "method": "batch", "params": {"steps": steps}})],
                          stdout=subprocess.PIPE) as curl:
        events = read_events(curl.stdout)
        assert next(events).data["message"] == "batch started"
        for gate, url in zip(gates, urls):
            running = next(events)
            assert running.type == "tool"
            assert {"name": "navigate", "status": "running", "target": url}.items() <= running.data.items()
            gate.set()
            done = next(events).data
            assert done["status"] == "done" and 'heading "Open"' in done["result"]["diff"]
        last, = events
    assert curl.returncode == 0
    assert (last.type, last.data["message"], len(last.data["data"]["steps"])) == ("done", "batch done", 3)


def test_a_stream_ends_in_an_error_and_a_caller_that_leaves_cancels(web, task, pages):
    start, _, step, last = read_events(web.post("evaluate", task.id, STREAM, expression="absent"))
    assert (start.type, step.data["status"], last.type) == ("start", "failed", "error")
    assert last.data["code"] == last.data["error"]["code"] == "SCRIPT_ERROR" and "absent" in last.data["message"]

    large = web.post("evaluate", task.id, STREAM, expression="'x'.repeat(17 << 20)").read()
    assert len(list(read_events(large.splitlines()))[-1].data["data"]["result"]) == 17 << 20

    task.snapshot(pages.add("page"))
    for accept in "application/json", "text/event-stream":
        mark = f"{task.id}-{web.port}-leaves-{accept}"
        body = json.dumps({"id": task.id, "method": "evaluate", "params": {
            "expression": f"new Promise(() => fetch('{pages.url(mark)}'))", "timeoutMs": 600000}}).encode()
        with dial(web, head(web, len(body), f"Accept: {accept}\r\n") + body):
            wait_until(lambda: pages.seen(mark))
        assert task.js("1") == 1


def test_events_and_signals_tell_of_other_front_ends_but_not_what_was_typed(web, shared, task, pages):
    url = pages.add("<form><input name=q aria-label=Query></form>")
    task.snapshot(url)
    signals, peer = queue.Queue(), shared.connect()

    def on_message(connection, message, incoming):
        if message.get_member() == "Progress":
            signals.put(message.get_body().unpack())
        return message

    peer.add_filter(on_message)
    task.js("'unheard'")
    peer.call_sync(None, OBJECT, INTERFACE, "Subscribe", None, None, Gio.DBusCallFlags.NONE, -1, None)
    with web.get("/events") as stream, refused("SCRIPT_ERROR", "hunter2"):
        call = background(task.call, "batch", steps=[
            {"method": "act", "params": {"kind": "fill", "role": "textbox", "name": "Query", "text": "hunter2"}},
            {"method": "act", "params": {"kind": "press", "key": "Enter", "expectUrl": "hunter2"}},
            {"method": "evaluate", "params": {"expression": "throw 'hunter2'"}}])
        events = until_end(read_events(stream), task.id)
        call.result()

    assert [(event.type, event.data["name"], event.data.get("status")) for event in events] == [
        ("start", "batch", None), ("tool", "fill", "running"), ("tool", "fill", "done"), ("tool", "press", "running"),
        ("tool", "press", "done"), ("tool", "evaluate", "running"), ("tool", "evaluate", "failed"),
        ("error", "batch", None)]
    assert events[1].data["target"] == 'textbox "Query"' and events[4].data["result"]["url"] == url
    assert events[-1].data["code"] == "SCRIPT_ERROR" and "hunter2" not in str(events)
    assert [signals.get(timeout=PATIENCE) for _ in events] == [(task.id, event.type, event.data) for event in events]
    peer.close_sync(None)
    with web.get("/events", Last_Event_ID=events[2].id) as stream:
        assert until_end(read_events(stream), task.id) == events[3:]


def test_who_is_let_in(new_daemon):
    daemon = new_daemon("[http]\norigins = HTTP://app.test:80/\n")
    web = Web.of(daemon)
    token_file = daemon.socket.with_name("token")
    assert token_file.read_text() == web.token and token_file.stat().st_mode & 0o777 == 0o600
    assert web.get("/health", Authorization=None).status == 200
    for path in "/events", "/openapi.json", "/files/x", "/command", "/absent":
        for wrong in None, "Bearer ", f"Bearer {web.token[:-1]}", f"Bearer {web.token}0", f"Bearer {'0' * 48}":
            assert outcome(web.get(path, Authorization=wrong)) == (401, "POLICY_DENIED")
    assert web.get("/absent").status == 404
    assert web.get("/command").headers["Allow"] == "POST"

    own = f"127.0.0.1:{web.port}"
    for headers in {"Host": "localhost:1"}, {"Host": "[::1]:2"}, {"Origin": f"http://{own}"}:
        response = web.post("list_tasks", headers=headers)
        assert response.status == 200 and "Access-Control-Allow-Origin" not in response.headers
    for headers in ({"Host": f"other.test:{web.port}"}, {"Host": "localhost.other.test"}, {"Host": "a@localhost"},
                    {"Origin": "http://other.test"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert outcome(web.post("list_tasks", headers=headers)) == (403, "POLICY_DENIED")
        assert web.request("OPTIONS", "/command", headers=headers).status == 403
        assert web.request("GET", "/health", headers={**UPGRADE, **headers}).status == 403

    listed = {"Origin": "http://app.test"}
    preflight = web.request("OPTIONS", "/command", headers={**listed, "Authorization": None})
    assert preflight.status == 200 and "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    assert web.post("list_tasks", headers=listed).headers["Access-Control-Allow-Origin"] == "http://app.test"
    assert web.post("list_tasks", headers={**listed, "Authorization": None}).status == 401

    stream = web.get("/events", **listed)
    assert stream.status == 200
    (daemon.home.config / f"{daemon.port}.conf").write_text("")
    daemon.call("reload_config")
    daemon.call("list_profiles")
    assert "list_profiles" not in [event.data["name"] for event in read_events(stream)]

    daemon.restart()
    assert web.post("list_tasks").status == 401 and web.token not in daemon.log


def test_head_is_get_without_a_body(web, shared, task):
    connection, picture = web.connect(), task.call("screenshot")["path"]
    ticket = "/ticket/" + shared.call("view")["url"].partition("#")[2]
    for path, status in ("/health", 200), ("/", 200), (f"/files{picture}", 200), ("/absent", 404), ("/command", 405):
        reply = web.request("HEAD", path, connection=connection)
        assert (reply.status, reply.read(), reply.will_close) == (status, b"", False)
        assert abs(parsedate_to_datetime(reply.headers["Date"]).timestamp() - time.time()) < PATIENCE
        assert len(web.request("GET", path, connection=connection).read()) == int(reply.headers["Content-Length"])
    with dial(web, head(web, 0).replace(b"POST /command", b"HEAD /events")) as peer:
        assert peer.makefile("rb").read().endswith(b"Connection: close\r\n\r\n")
    assert web.request("HEAD", ticket).status == 405 and web.get(ticket).status == 200
    assert web.request("POST", "/health", b"").headers["Allow"] == "GET, HEAD"


def test_headers_are_read_by_their_grammar(web):
    body = b'{"method": "list_tasks"}'
    plain = head(web, len(body))
    for request, status in ((plain.replace(b"Bearer ", b"bearer  "), 200), (head(web, "-1"), 400),
                            (head(web, len(body), "Content-Length: 2\r\n"), 400), (head(web, "24x"), 400),
                            (plain.replace(b"Host: localhost\r\n", b""), 400),
                            (head(web, len(body), "Host: localhost\r\n"), 400),
                            (head(web, len(body), "Expect: 100-continue\r\n").replace(b"/1.1", b"/1.0"), 200)):
        with dial(web, request + body) as peer:
            assert peer.recv(4096).startswith(b"HTTP/1.1 %d " % status), request
    for accept, kind in (("text/event-stream;q=0", "application/json"), ("*/*", "application/json"),
                         ("text/event-stream; q=0.5, application/json", "application/json"),
                         ("text/event-stream, application/json;q=0.9", "text/event-stream"),
                         ("application/json, text/event-stream", "text/event-stream")):
        assert web.post("list_tasks", headers={"Accept": accept}).headers["Content-Type"] == kind


def test_large_and_stalled_clients_hold_nobody_up(daemon):
    web = Web.of(daemon)
    assert outcome(web.request("POST", "/command", b" " * ((8 << 20) + 1))) == (413, "LIMIT_EXCEEDED")
    assert web.request("POST", "/command", b'{"method": "list_tasks"}'.ljust(8 << 20)).status == 200
    assert web.request("POST", "/command", headers={"Transfer-Encoding": "gzip"}).status == 411
    with dial(web, head(web, 2, "Expect: 100-continue\r\n")) as peer:
        assert peer.recv(4096).startswith(b"HTTP/1.1 100 ")

    with ExitStack() as stack:
        stream = stack.enter_context(web.get("/events"))
        half = stack.enter_context(dial(web, head(web, 100) + b"{"))
        crowd = [stack.enter_context(dial(web, b"GET /hea")) for _ in range(600)]
        assert web.post("get_config").status == 200
        assert next(read_events(stream)).data["name"] == "get_config"
        assert half.recv(1) == crowd[-1].recv(1) == b""
        assert b": keep-alive\n" in stream


def test_the_log_keeps_the_latest_events(daemon):
    web = Web.of(daemon)
    for _ in range(130):
        daemon.call("list_tasks")
    with web.get("/events", Last_Event_ID="0") as stream:
        ids = [int(event.id) for event in islice(read_events(stream), 512)]
        assert ids == list(range(ids[0], ids[0] + 512))
        daemon.stop()
        assert not list(read_events(stream))


def test_files_come_only_from_the_downloads(daemon):
    web = Web.of(daemon)
    downloads = Path(daemon.call("get_config")["downloadDir"])
    downloads.mkdir(parents=True, exist_ok=True)
    content = bytes(range(256)) * 4099
    (downloads / "a b.html").write_bytes(content)
    secret = downloads.parent / "secret"
    secret.write_text("secret")
    (downloads / "link").symlink_to(secret)

    response = web.get(f"/files{downloads}/a%20b.html")
    assert response.read() == content and response.headers["Content-Disposition"] == "attachment"
    for path in secret, downloads, downloads / "link", downloads / "../secret", downloads / "%2e%2e/secret":
        assert web.get(f"/files{path}").status == 404

    schemas = json.load(web.get("/openapi.json"))["components"]["schemas"]
    typing = schemas["ActType"]["properties"]
    assert typing["method"] == {"const": "act"} and typing["params"]["required"] == ["kind", "text"]
    assert {"$ref": "#/components/schemas/Snapshot"} in schemas["Request"]["oneOf"]
    assert "STALE_ELEMENT" in schemas["ErrorCode"]["enum"]


def test_without_the_port_dbus_goes_on(new_daemon):
    with socket.create_server(("127.0.0.1", 0)) as other:
        daemon = new_daemon(port=other.getsockname()[1])
        refusal = daemon.ctl("token", status=1)
        assert refusal.stdout == "" and "another program has port" in refusal.stderr
        assert "HTTP is off: another program" in daemon.log
        assert "another program" in daemon.call("get_config")["httpProblem"]

    daemon = new_daemon("[http]\nenabled = false\n")
    assert "enabled is false" in daemon.ctl("token", status=1).stderr
    with pytest.raises(ConnectionRefusedError):
        Web(daemon.port, "").get("/health")


@pytest.mark.managed
def test_the_socket_unit_starts_the_service():
    port = free_port()
    unit = f"browseruse@{port}"
    install_user()
    run("systemctl", "--user", "start", f"{unit}.socket")
    assert Web(port, "").get("/health").status == 200
    web = Web(port, run("browserusectl", "--port", port, "token").strip())
    run("systemctl", "--user", "stop", f"{unit}.service")
    assert web.post("list_tasks").status == 200

    ini = Path.home() / f".config/browseruse/{port}.conf"
    ini.write_text("[http]\nenabled = false\n")
    run("systemctl", "--user", "stop", f"{unit}.service")
    with pytest.raises(ConnectionError):
        web.get("/health")
    ini.unlink()

    run("systemctl", "--user", "stop", f"{unit}.socket", f"{unit}.service")
    with socket.create_server(("127.0.0.1", port)):
        run("systemctl", "--user", "start", f"{unit}.service")
        assert "HTTP is off: another program" in run("systemctl", "--user", "status", "--full", f"{unit}.service")
    run("systemctl", "--user", "stop", f"{unit}.service")


def test_an_offer_of_http2_is_declined_and_a_body_may_be_chunked(web, task):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABkAAQAAP__"}
    connection = web.connect()
    for _ in range(2):
        assert outcome(web.post("list_tasks", headers=offer, connection=connection)) == (200, None)
    assert web.post("list_tasks", headers={**offer, "Authorization": None}).status == 401

    body = json.dumps({"id": task.id, "method": "evaluate", "params": {"expression": "'é' + 1"}}).encode()
    for pieces in [body], [bytes([byte]) for byte in body], [body, b" " * 300000]:
        assert json.load(web.request("POST", "/command", iter(pieces), offer))["data"]["result"] == "é1"

    start = head(web, 0).replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")
    for chunks, status in ((b"%X;a=b\r\n%s\r\n0\r\nSum: 1\r\n\r\n" % (len(body), body), 200), (b"0\r\n\r\n", 400),
                           (body, 400), (b"1\r\n{}\r\n", 400), (b"f" * 17, 400), (b"\r\n", 400),
                           (b"800001\r\n" + b" " * 0x800001, 413)):
        with dial(web, start + chunks) as peer:
            assert peer.recv(4096).startswith(b"HTTP/1.1 %d " % status), chunks[:20]
    assert web.request("POST", "/command", b"0\r\n\r\n", {"Transfer-Encoding": "chunked",
                                                          "Content-Length": "5"}).status == 411


@pytest.mark.soak
def test_a_chunked_call_may_take_long(web, task):
    expression = "new Promise(done => setTimeout(done, 25000, 1))"
    body = json.dumps({"id": task.id, "method": "evaluate", "params": {"expression": expression}}).encode()
    assert json.load(web.request("POST", "/command", iter([body])))["data"]["result"] == 1


def test_a_page_cannot_forge_events(web, task, pages):
    forgery = "".join(f"{end * 2}event: done{end}data: {{}}{end * 2}" for end in ("\n", "\r", "\r\n", "\u2028", "\x85"))
    task.snapshot(pages.add(f"<pre id=text></pre><script>text.textContent = {json.dumps(forgery)}</script>"))
    steps = [{"method": "evaluate", "params": {"expression": expression}}
             for expression in ("text.textContent", "throw text.textContent")]
    lines = web.post("batch", task.id, headers=STREAM, steps=steps).read().decode().splitlines()
    assert [line for line in lines if line.startswith("event")] == [
        f"event: {name}" for name in ("start", "tool", "tool", "tool", "tool", "error")]
    assert json.loads(lines[7].removeprefix("data: "))["result"]["result"] == forgery


def test_too_many_requests_are_told_so(daemon):
    web = Web.of(daemon)
    with ExitStack() as stack:
        streams = [stack.enter_context(web.get("/events")) for _ in range(480)]
        assert {stream.status for stream in streams} == {200}
        for _ in range(40):
            assert outcome(stack.enter_context(web.post("list_tasks"))) == (413, "LIMIT_EXCEEDED")
        assert daemon.call("list_tasks")["tasks"] == []
    wait_until(lambda: web.post("list_tasks").status == 200, "the streams to be forgotten")


@pytest.mark.soak
def test_a_client_that_stops_reading_is_dropped_and_holds_nobody_up(web, shared, task):
    def is_connected(peer):
        ends = f":{web.port:04X} 0100007F:{peer.getsockname()[1]:04X} 01 "
        return ends in Path("/proc/net/tcp").read_text()

    steps = [{"method": "evaluate", "params": {"expression": "'x'.repeat(5e5)"}}] * 30
    body = json.dumps({"id": task.id, "method": "batch", "params": {"steps": steps}}).encode()
    with dial(web, head(web, len(body)) + body) as plain, \
            dial(web, head(web, len(body), "Accept: text/event-stream\r\n") + body) as stream:
        assert plain.recv(12) == stream.recv(12) == b"HTTP/1.1 200"
        assert task.js("1") == 1 and is_connected(stream)
        wait_until(lambda: not is_connected(plain) and not is_connected(stream), "both to be dropped")
