"""browserusectl mcp, as the client of the official SDK sees it."""

import base64
import json
import re
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import BUILD, PATIENCE, ROOT, free_port, wait_until
from harness.daemon import SANITIZER_REPORT
from harness.task import find_ref
from harness.web import Web

pytestmark = pytest.mark.soak_on_firefox

FENCE = re.compile(r"\[untrusted page content (\w+): .*?\]\n(.*)\[end of untrusted page content \1\]\n", re.S)
FOREVER = {"method": "evaluate", "params": {"expression": "new Promise(() => {})"}}


class Mcp:
    def __init__(self, process):
        self.process = process

    def ask(self, method, params=None, **options):
        print(json.dumps([method, params, options]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def call(self, tool, /, cancel_at=None, **arguments):
        return self.ask("callTool", {"name": tool, "arguments": arguments}, cancelAt=cancel_at)

    def page(self, tool, /, **arguments):
        """What a tool that succeeds tells of the page."""
        result = self.call(tool, **arguments)
        assert not result["isError"], result
        return FENCE.fullmatch(result["content"][0]["text"])[2]

    def error(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert result["isError"], result
        return result["content"][0]["text"]


def server(port, *options):
    return [BUILD / "browserusectl", "--port", str(port), "mcp", *options]


@contextmanager
def connect(home, port, *options, cwd=None, revision=None):
    env = home.environment({"REVISION": revision})
    with subprocess.Popen(["node", ROOT / "tests/mcp/client.mjs", *server(port, *options)], env=env, cwd=cwd,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as client:
        yield Mcp(client)
        _, complaints = client.communicate(timeout=PATIENCE)
        assert client.returncode == 0 and not SANITIZER_REPORT.search(complaints), complaints


def own_tasks(daemon):
    return [task["id"] for task in daemon.call("list_tasks")["tasks"] if task["id"].startswith("mcp-")]


def line(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"


def test_the_sidebar_walk_beside_a_second_client(shared, task, pages):
    with connect(shared.home, shared.port) as mcp, connect(shared.home, shared.port) as other:
        def sidebar_is_shown():
            return 'link "苍鹭"' in mcp.page("snapshot")

        page = mcp.page("snapshot", url=pages.url("blog.html"))
        other.page("snapshot", url=pages.add("<h1>Elsewhere</h1>"))
        assert "title: 河边笔记" in page and sidebar_is_shown() and len(own_tasks(shared)) == 2
        button = find_ref(page, "button", "切换侧边栏")
        assert '- navigation "侧边栏"' in mcp.page("act", kind="click", ref=button) and not sidebar_is_shown()
        mcp.page("act", kind="click", ref=button)
        assert sidebar_is_shown()
        mcp.page("act", kind="resize", width=800, height=600)
        assert not sidebar_is_shown() and 'heading "Elsewhere"' in other.page("snapshot")

        text, image = mcp.call("screenshot")["content"]
        path = re.search("^path: (.*)", text["text"], re.M)[1]
        assert (image["type"], image["mimeType"]) == ("image", "image/png")
        assert base64.b64decode(image["data"], validate=True) == Path(path).read_bytes()
        assert Web.of(shared).get(f"/files{path}").read() == Path(path).read_bytes()

        mcp.page("act", kind="navigate", url=pages.url("blog.html?again"))
        refusal = mcp.error("act", kind="click", ref=button)
        assert refusal.startswith("STALE_ELEMENT") and "snapshot" in refusal and "safe to try again" in refusal
    wait_until(lambda: not own_tasks(shared), "the tasks to be closed")


def test_progress_cancellation_and_uploads(shared, task, pages, tmp_path):
    project = tmp_path / "project"
    (project / ".git").mkdir(parents=True)
    for name in "project/note.txt", "project/.env", "project/.git/config", "outside.txt":
        (tmp_path / name).write_text(name)
    (project / "link.txt").symlink_to(tmp_path / "outside.txt")

    with connect(shared.home, shared.port, cwd=project) as mcp:
        def upload(path):
            return {"kind": "upload", "selector": "input", "paths": [path]}

        url = pages.add("<input type=file>")
        result = mcp.call("batch", steps=[{"method": "snapshot", "params": {"url": url}},
                                          {"method": "act", "params": upload("note.txt")}])
        numbers = [report["progress"] for report in result["progress"]]
        assert not result["isError"] and numbers == sorted(set(numbers))
        assert {f"snapshot {url}", "upload input"} <= {report["message"] for report in result["progress"]}
        assert mcp.page("evaluate", expression="document.querySelector('input').files[0].text()") == \
            "project/note.txt\n"
        for path in ".env", ".git/config", "../outside.txt", "link.txt":
            assert mcp.error("act", **upload(path)).startswith("POLICY_DENIED"), path

        assert "abort" in mcp.call("batch", "evaluate", steps=[FOREVER], timeoutMs=600000)["thrown"]
        assert "abort" in mcp.call("evaluate", "evaluate", **FOREVER["params"], timeoutMs=600000)["thrown"]
        assert mcp.page("evaluate", expression="location.href") == url + "\n"

        shared.call("close", *own_tasks(shared))
        assert "Earlier refs are void" in mcp.call("snapshot")["content"][0]["text"]


def test_the_tools_are_few_small_and_flat(home):
    with connect(home, free_port()) as mcp, connect(home, free_port(), "--all-tools") as full:
        tools, more = mcp.ask("listTools")["tools"], full.ask("listTools")["tools"]
        assert "no such tool" in mcp.call("emulate")["thrown"]
        assert "not among" in mcp.error("batch", steps=[{"method": "emulate"}])
        assert "Did you mean click" in mcp.error("act", kind="clik")
    names = {tool["name"] for tool in tools}
    assert {"snapshot", "act"} <= names and len(names) <= 12
    assert len(json.dumps(tools, separators=(",", ":"))) < 10000
    assert names | {"emulate"} <= {tool["name"] for tool in more} - {"get_token", "shutdown", "close"}
    assert not re.search(r'"(oneOf|anyOf|allOf|\$ref|get_token|shutdown)"', json.dumps(more))
    assert not list(home.runtime.iterdir()), "nothing is started before a tool runs"


def test_it_starts_the_instance_and_survives_bad_lines(home):
    port = free_port()
    lines = ["{\n", "[]\n", "\n", "x" * (17 << 20) + "\n", line(1, "resources/list"),
             '{"jsonrpc": "2.0", "id": null, "error": {"code": -32600, "message": "Invalid"}}\n',
             line(2, "tools/call", name="evaluate", arguments={"expression": "navigator.userAgent"}),
             line(3, "tools/call", name="snapshot", arguments=None)]
    try:
        done = home.run(*server(port, "--browser", "chromium", "--headless"), input="".join(lines))
        *errors, agent, page = map(json.loads, done.stdout.splitlines())
        assert [reply["error"]["code"] for reply in errors] == [-32700, -32600, -32600, -32601]
        assert "HeadlessChrome" in agent["result"]["content"][0]["text"] and done.returncode == 0
        assert not page["result"]["isError"]

        def tasks():
            return json.loads(home.ctl("--port", port, "--json", "list-tasks").stdout)["data"]["tasks"]

        assert tasks() == []
        with subprocess.Popen(server(port), env=home.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdin.write(line(1, "tools/call", name="batch",
                                     arguments={"steps": [FOREVER], "timeoutMs": 600000}).encode())
            process.stdin.flush()
            wait_until(lambda: [task["state"] for task in tasks()] == ["busy"])
            process.terminate()
            assert process.wait(PATIENCE) == 0 and tasks() == []

        with connect(home, port) as mcp:
            mcp.page("snapshot")
            home.ctl("--port", port, "server", "stop")
            assert "Earlier refs are void" in mcp.call("snapshot")["content"][0]["text"]
    finally:
        home.ctl("--port", port, "server", "stop")


def converse(home, port, *messages):
    done = home.run(*server(port), input="".join(json.dumps(each) + "\n" for each in messages))
    assert done.returncode == 0, done.stderr
    return [json.loads(text) for text in done.stdout.splitlines()]


def message(method, number=None, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params, **({} if number is None else {"id": number})}


def test_a_json_rpc_batch_is_answered_in_one_line(shared):
    def evaluate(number, expression):
        return message("tools/call", number, name="evaluate", arguments={"expression": expression, "timeoutMs": 600000})

    greeting, empty, large, batch = converse(
        shared.home, shared.port, message("initialize", 0, protocolVersion="2025-03-26"),
        [message("notifications/initialized")], [], [message("ping", 1)] * 257,
        [evaluate(1, "6 * 7"), message("ping", 2), 3, evaluate("dropped", "new Promise(() => {})"),
         message("initialize", 4), evaluate(5, "'last'"), message("notifications/cancelled", requestId="dropped")])
    assert greeting["result"]["protocolVersion"] == "2025-03-26"
    assert [(reply["id"], reply["error"]["code"]) for reply in (empty, large)] == [(None, -32600)] * 2
    replies = {reply["id"]: reply for reply in batch}
    assert len(batch) == 5 and replies[2]["result"] == {}
    assert replies[None]["error"]["code"] == replies[4]["error"]["code"] == -32600
    assert [FENCE.fullmatch(replies[n]["result"]["content"][0]["text"])[2] for n in (1, 5)] == ["42\n", "last\n"]


def test_a_client_that_sends_no_initialize(shared):
    with connect(shared.home, shared.port, revision="2026-07-28") as mcp:
        assert "snapshot" in [tool["name"] for tool in mcp.ask("listTools")["tools"]]
        assert mcp.page("evaluate", expression="6 * 7") == "42\n"
        assert mcp.error("act", kind="click", ref="e1").startswith("ELEMENT_NOT_FOUND")

    [reply] = converse(shared.home, shared.port,
                       message("tools/list", 1, _meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"}))
    assert reply["error"]["code"] == -32022
    assert reply["error"]["data"] == {"supported": ["2026-07-28"], "requested": "2099-01-01"}


def test_malformed_requests_and_absent_tools_are_protocol_errors(home):
    _, nameless, listed, *absent = converse(
        home, free_port(), message("initialize", 0, protocolVersion="2025-11-25"), {**message("ping"), "id": None},
        message("tools/call", 1, name="snapshot", arguments=[]),
        *(message("tools/call", name, name=name) for name in ("click", "pdf", "shutdown")))
    assert "id" not in nameless and nameless["error"]["code"] == -32600
    assert {reply["error"]["code"] for reply in (listed, *absent)} == {-32602}
    for reply, advice in zip(absent, ("Call act", "--all-tools", "the user"), strict=True):
        assert advice in reply["error"]["message"]


def test_the_commands_of_the_skill_are_valid(home):
    skill = (ROOT / "docs/skills/browseruse/SKILL.md").read_text()
    commands = [shlex.split(text, comments=True) for text in re.findall(r"^browserusectl (.*)", skill, re.M)]
    assert len(commands) > 5 and all(words[0] == "--id" for words in commands)
    for words in commands:
        # Usage is checked first, and only then is the system bus, which is not there, looked for.
        home.ctl("--system", *words, status=3, env={"DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={home.runtime}/absent"})


def test_a_client_carries_on_after_its_task_has_expired(new_daemon, pages):
    daemon = new_daemon("[browser]\ntype = chromium\n")
    url = pages.add("<button>Go</button>")

    def expire():
        for minutes in 0.001, 0:
            (daemon.home.config / f"{daemon.port}.conf").write_text(
                f"[browser]\ntype = chromium\ntaskIdleMinutes = {minutes}\n")
            daemon.call("reload_config")
            wait_until(lambda: not own_tasks(daemon), "the task to expire")

    with connect(daemon.home, daemon.port) as plain, connect(daemon.home, daemon.port, "--profile=sandbox") as private:
        ref = find_ref(plain.page("snapshot", url=url), "button", "Go")
        with subprocess.Popen(server(daemon.port), env=daemon.home.env, text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as killed:
            print(line(1, "tools/call", name="snapshot"), file=killed.stdin, flush=True)
            killed.stdout.readline()
            killed.kill()
        assert len(own_tasks(daemon)) == 2
        expire()
        assert "Earlier refs are void" in plain.error("act", kind="click", ref=ref)
        expire()
        text = plain.call("snapshot", url=url)["content"][0]["text"]
        assert "Earlier refs are void" in text and 'button "Go"' in text
        plain.page("evaluate", expression="document.cookie = 'login=1; max-age=999'")

        # A new daemon knows nothing of what the task was started with.
        private.page("snapshot", url=url)
        daemon.restart()
        assert "Earlier refs are void" in private.call("snapshot", url=url)["content"][0]["text"]
        assert private.page("evaluate", expression="document.cookie") == "\n"
        private.page("snapshot", url=url)
