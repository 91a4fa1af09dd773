"""browserusectl: from words to calls, from replies to text, and starting what is missing."""

import json
import os
import re
import signal
import socket
import subprocess
import threading
from contextlib import suppress

import pytest
from gi.repository import Gio, GLib

from harness import BUILD, PATIENCE, background, free_port, wait_until
from harness.task import find_ref

pytestmark = pytest.mark.soak_on_firefox

CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]"


class Recorder:
    """Stands in for the daemon, to show exactly what the client sends."""

    def __init__(self, home):
        self.home, self.calls, self.connections, self.reply = home, [], [], {"ok": True, "data": {}}
        directory = home.runtime / "browseruse/10049"
        directory.mkdir(parents=True)
        self.listener = socket.create_server(str(directory / "bus"), family=socket.AF_UNIX)
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while True:
            try:
                fd = self.listener.accept()[0].detach()
            except OSError:
                return
            stream = Gio.Socket.new_from_fd(fd).connection_factory_create_connection()
            flags = Gio.DBusConnectionFlags.AUTHENTICATION_SERVER | Gio.DBusConnectionFlags.DELAY_MESSAGE_PROCESSING
            self.connections.append(Gio.DBusConnection.new_sync(stream, Gio.dbus_generate_guid(), flags, None, None))
            self.connections[-1].add_filter(self.answer)
            self.connections[-1].start_message_processing()

    def answer(self, connection, message, incoming):
        if not incoming:
            return message
        self.calls.append(json.loads(message.get_body()[0]))
        reply = message.new_method_reply()
        reply.set_body(GLib.Variant("(s)", [json.dumps(self.reply, separators=",:", ensure_ascii=False)]))
        connection.send_message(reply, Gio.DBusSendMessageFlags.NONE)

    def sent(self, *words, **options):
        self.home.ctl(*words, **options)
        assert len(self.connections) == len(self.calls), "one connection and one call"
        return self.calls[-1]


@pytest.fixture
def recorder(home):
    recorder = Recorder(home)
    yield recorder
    recorder.listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("words, params", [
    ("click e32", {"ref": "e32"}),
    ("click @e32", {"ref": "@e32"}),
    ("act click e32x", {"selector": "e32x"}),
    ("click --role=button --name OK --nth 1", {"role": "button", "name": "OK", "nth": 1}),
    ("click e1 --modifiers Alt --modifiers Shift --no-settle",
     {"ref": "e1", "modifiers": ["Alt", "Shift"], "settle": False}),
    ("fill #q -5 --submit --delay-ms 10", {"selector": "#q", "text": "-5", "submit": True, "delayMs": 10}),
    ("fill e2 -- --json", {"ref": "e2", "text": "--json"}),
    ("fill e2 --text e3", {"ref": "e2", "text": "e3"}),
    ("fill --ref e2 e3", {"ref": "e2", "text": "e3"}),
    ("type 你好", {"text": "你好"}),
    ("press Enter e4", {"key": "Enter", "ref": "e4"}),
    ("select e3 a b", {"ref": "e3", "values": ["a", "b"]}),
    ("drag e1 .bin", {"ref": "e1", "toSelector": ".bin"}),
    ("scroll e5", {"ref": "e5"}),
    ("scroll down e5", {"direction": "down", "ref": "e5"}),
    ("dialog accept Ada", {"accept": True, "text": "Ada"}),
    ("dialog dismiss", {"accept": False}),
    ("mouse wheel 1.5 2 --delta-y -120", {"action": "wheel", "x": 1.5, "y": 2, "deltaY": -120}),
])
def test_acts(recorder, words, params):
    kind = words.removeprefix("act ").split()[0]
    assert recorder.sent(*words.split()) == {"id": "default", "method": "act", "params": {"kind": kind, **params}}


def test_other_verbs(recorder):
    assert recorder.sent("start", "--headful")["params"] == {"headless": False}
    assert recorder.sent("start", "--user-data-dir", "data", cwd="/usr")["params"] == {"userDataDir": "/usr/data"}
    assert recorder.sent("close", "--close-browser")["params"] == {"closeBrowser": True}
    assert recorder.sent("list-tasks")["method"] == recorder.sent("list_tasks")["method"] == "list_tasks"
    assert recorder.sent("batch", "-", input='[{"method": "x"}]')["params"] == {"steps": [{"method": "x"}]}
    assert recorder.sent("call", "any", '{"a": [1]}') == {"id": "default", "method": "any", "params": {"a": [1]}}


def test_what_a_new_user_guesses_leads_somewhere(recorder):
    ctl = recorder.home.ctl
    assert recorder.sent("profile", "list")["method"] == "list_profiles"
    assert ctl("help", "profile", "clone").stdout == ctl("profile", "clone", "--help").stdout
    assert "profile delete NAME" in ctl("profile", "--help").stdout == ctl("help", "profile").stdout
    for words, advice in (("profile", "list, clone or delete"), ("profile create x", "list, clone or delete"),
                          ("status", "server status?"), ("newtab", "Did you mean new-tab?")):
        assert advice in ctl(*words.split(), status=2).stderr
    for verb, default in ("handoff", 300000), ("login", 3600000), ("click", 30000):
        assert re.search(rf"--timeout-ms N .*default {default}\b", ctl(verb, "--help").stdout)

    recorder.reply["data"] = {"entries": [{"id": 1, "text": "Cart is empty"}, {"id": 2, "text": "a\nb"}]}
    assert ctl("console").stdout.splitlines() == [
        "entries:", '  - id=1 text="Cart is empty"', "  -", "    id: 2", "    text:", "      a", "      b"]


def test_the_task_and_the_port(recorder):
    assert recorder.sent("snapshot", env={"BROWSERUSE_ID": "a"})["id"] == "a"
    assert recorder.sent("snapshot", "--id", "b", env={"BROWSERUSE_ID": "a"})["id"] == "b"
    assert recorder.sent("--port=10049", "snapshot", env={"BROWSERUSE_PORT": 10050})
    assert "10050" in recorder.home.ctl("snapshot", env={"BROWSERUSE_PORT": 10050}, status=3).stderr


def test_the_scheme_is_inferred(recorder):
    for given, scheme in [("localhost:3000", "http://"), ("localhost/a:b", "http://"), ("app.localhost", "http://"),
                          ("127.0.0.1", "http://"), ("[::1]:80/x", "http://"), ("box:8080?q", "http://"),
                          ("example.org/a?b=c:d", "https://"), ("example.org:443", "https://"), ("about:blank", ""),
                          ("data:,1", ""), ("HTTP://example.org", ""), ("file:///a", ""), ("./page.html", "")]:
        assert recorder.sent("open", given)["params"] == {"url": scheme + given}
    assert recorder.sent("read", "--url", "box:80")["params"] == {"url": "http://box:80"}
    assert recorder.sent("storage", "--origin", "example.org")["params"] == {"origin": "https://example.org"}
    assert recorder.sent("route", "block", "*.png")["params"]["url"] == "*.png"
    assert recorder.sent("network", "api")["params"] == {"url": "api"}
    assert recorder.sent("scroll", "#end")["params"] == {"kind": "scroll", "selector": "#end"}


@pytest.mark.parametrize("words, complaint", [
    ("", "verb is missing"),
    ("clik e1", "Did you mean click"),
    ("snapshot --max-char 5", "Did you mean --max-chars"),
    ("snapshot --no-url", "Unknown option"),
    ("snapshot --depth", "needs a value"),
    ("snapshot --depth deep", "must be a number"),
    ("snapshot --depth 1 --depth 2", "twice"),
    ("resize 800", "needs the parameter height"),
    ("resize 800 nan", "must be a number"),
    ("fill e1 two words", "Too many arguments"),
    ("fill e1", "needs text"),
    ("fill e1 \udcff", "UTF-8"),
    ("--id \udcff snapshot", "UTF-8"),
    ("dialog maybe", "accept or dismiss"),
    ("scroll dwon", "Did you mean down"),
    ("call", "needs a method"),
    ("call act {", "valid JSON"),
    ("upload e1 /absent", "No such file"),
    ("upload e1 /", "not a regular file"),
    ("open about:blank --wait-until never", "Unknown waitUntil"),
    ("--port 0 snapshot", "1 to 65535"),
    ("server", "needs an action"),
    ("server stat", "Did you mean"),
    ("server logs --lines 0", "from 1"),
    ("-H -v list", "USER@HOST"),
    ("--host= list", "USER@HOST"),
], ids=ascii)
def test_wrong_usage_starts_and_sends_nothing(home, words, complaint):
    done = home.ctl(*words.split(), status=2)
    assert complaint in done.stderr and done.stdout == ""
    assert list(home.runtime.iterdir()) == []


def test_a_state_with_broken_text_is_refused_for_that(home):
    for value in "\0", "\ud800":
        assert "not valid text" in home.ctl("storage", "import", "-", input=json.dumps([value]), status=2).stderr


def test_its_own_failures_are_envelopes_too(home):
    for words, status, code in [("clik --json", 2, "INVALID_PARAMS"), ("--json snapshot", 3, "NO_INSTANCE")]:
        reply = json.loads(home.ctl(*words.split(), status=status).stdout)
        assert (reply["ok"], reply["error"]["code"], reply["error"]["actionStatus"]) == (False, code, "not-started")


def test_every_verb_has_help(home):
    verbs = re.findall(r"^  ([a-z][-a-z]*(?: clone| delete)?) ", home.ctl("--help").stdout.split("Verbs:")[1], re.M)
    assert {"open", "call", "start", "snapshot", "click", "get-config"} <= set(verbs)
    for verb in verbs:
        assert home.ctl(*verb.split(), "--help").stdout.startswith(f"Usage: browserusectl {verb} ")
    assert re.search("--headful.*--max-chars", home.ctl("help", "open").stdout, re.S)


def test_replies_are_readable(recorder):
    def printed(data, status=0):
        recorder.reply["data"] = data
        return recorder.home.ctl("snapshot", status=status)

    assert printed({"text": 'a "b"\n  c', "url": "u", "newTabs": [{"id": "t2", "title": "A b"}], "errors": []}).stdout \
        == 'url: u\nnewTabs:\n  - id=t2 title="A b"\nerrors: []\n\na "b"\n  c\n'
    assert printed({"result": "a\nb"}).stdout == "a\nb\n"
    assert printed({"result": {"a": [1, None]}}).stdout == '{"a":[1,null]}\n'

    recorder.reply = {"ok": False, "error": {"code": "TIMEOUT", "message": "Late.", "actionStatus": "unknown"}}
    done = printed({"steps": [{"ok": True, "data": {"diff": "+ a\n- b"}}]}, status=1)
    assert done.stdout == "steps:\n  -\n    ok: true\n    data:\n      diff:\n        + a\n        - b\n"
    assert done.stderr == "TIMEOUT [unknown] Late.\n"


def test_a_page_cannot_reach_the_terminal_or_forge_a_line(recorder):
    evil = "\x1b[2J\x9b\r\x7f\u2028\u202e\u2066\u200f\u061c\nurl: forged"
    recorder.reply = {"ok": True, "data": {"title": evil, evil: [{evil: evil}], "text": evil.split("\n")[0]}}
    for options in [], ["--json"]:
        output = recorder.home.ctl("snapshot", *options).stdout
        assert not re.search(f"{CONTROLS}|^url", output, re.M)
    assert json.loads(output) == recorder.reply

    recorder.reply = {"ok": False, "error": {"code": "SCRIPT_ERROR", "message": evil, "actionStatus": "unknown"}}
    assert not re.search(f"{CONTROLS}|^url", recorder.home.ctl("snapshot", status=1).stderr, re.M)


def test_no_output_carries_a_real_pages_controls(task, pages):
    def check(*words, status=0, shows="MARK"):
        for options in [], ["--json"]:
            # As bytes, since a text stream would turn a carriage return into a line end.
            done = subprocess.run([BUILD / "browserusectl", "--port", str(task.daemon.port), "--id", task.id, *options,
                                   *words], env=task.daemon.home.env, capture_output=True, timeout=PATIENCE)
            output = (done.stdout + done.stderr).decode()
            assert done.returncode == status and shows in output and not re.search(CONTROLS, output), ascii(output)

    task.snapshot(pages.add("""<body><script>
        const evil = "MARK\\x1b]0;x\\x07\\x9b2J\\x7f\\b\\r\\u202e\\u2067\\u200eKRAM";
        document.title = location.hash = localStorage[evil] = evil;
        document.body.append(evil, Object.assign(document.createElement("a"), {
            text: evil, href: URL.createObjectURL(new Blob(["x"])), download: evil}));
        console.error(evil);
    </script>"""))
    task.act("click", selector="a")
    for words in ["snapshot"], ["read"], ["console"], ["storage"], ["get-browser-state"], ["evaluate", "evil"], \
            ["list"], ["downloads"]:
        wait_until(lambda: task.call("downloads")["downloads"], "the download")
        check(*words)
    check("evaluate", "(() => { throw new Error(evil) })()", status=1)
    check("handoff", "MARK\x1b[2J\u202e", "--timeout-ms", "200", status=1, shows="TIMEOUT")


def test_the_client_links_none_of_the_daemons_libraries(home):
    needed = home.run("ldd", BUILD / "browserusectl").stdout
    assert "libsystemd" in needed and not re.search("websockets|sqlite|uriparser|libssl", needed)


def test_a_page_is_driven_by_verbs(task, pages, tmp_path):
    page = task.ctl("open", pages.add("<title>Form</title><input aria-label=Name><input type=file multiple>")
                    .removeprefix("http://")).stdout
    assert "title: Form\n" in page
    assert 'value="Ada 切"' in task.ctl("fill", find_ref(page, "textbox", "Name"), "Ada 切").stdout

    (tmp_path / "a b.txt").write_text("one")
    (tmp_path / "c.txt").write_text("two")
    task.ctl("upload", "[type=file]", "a b.txt", tmp_path / "c.txt", cwd=tmp_path)
    read = "Promise.all([...document.querySelector('[type=file]').files].map(async f => f.name + await f.text()))"
    assert task.ctl("evaluate", read).stdout == '["a b.txtone","c.txttwo"]\n'

    assert "no effect" in task.ctl("open", "--headless", "about:blank").stderr
    assert json.loads(task.ctl("--json", "evaluate", "nope()", status=1).stdout)["error"]["code"] == "SCRIPT_ERROR"


def test_open_starts_one_instance_for_all_who_ask_at_once(home, pages):
    port = free_port()
    opening = [background(home.ctl, "--port", port, "--id", n // 2, "open", pages.url("blog.html")) for n in range(4)]
    try:
        assert all("切换侧边栏" in future.result().stdout for future in opening)
        assert len(json.loads(home.ctl("--port", port, "--json", "list-tasks").stdout)["data"]["tasks"]) == 2
        log = home.ctl("--port", port, "server", "logs").stdout
        assert log.count("is ready") == 1 and "already running" not in log
    finally:
        home.ctl("--port", port, "server", "stop")


def test_open_replaces_a_task_whose_browser_died(daemon):
    daemon.ctl("open", "about:blank")
    children = daemon.home.run("pgrep", "--parent", daemon.process.pid).stdout.split()
    for pid in children:
        with suppress(ProcessLookupError):  # the warden goes with its browser
            os.kill(int(pid), signal.SIGKILL)
    wait_until(lambda: not any(os.path.exists(f"/proc/{pid}") for pid in children), "the browser to be reaped")
    assert "BROWSER_GONE" in daemon.ctl("snapshot", status=1).stderr
    assert '"again"' in daemon.ctl("open", "data:text/html,again").stdout


def test_open_says_why_the_instance_did_not_start(home):
    (home.config / "10049.conf").write_text("[browser]\nheadless = perhaps\n")
    assert "10049.conf:2" in home.ctl("open", "about:blank", status=3).stderr


def test_an_instance_that_dies_leaves_the_outcome_unknown(daemon, pages):
    pending = background(daemon.task().ctl, "navigate", pages.url("hang?dies"), status=3)
    wait_until(lambda: pages.seen("hang?dies"))
    daemon.stop(signal.SIGKILL)
    assert pending.result().stderr.startswith("NO_INSTANCE [unknown]")
