"""Each tool behind the same few calls. A timed call returns (milliseconds, result); a tool lacks what it cannot do."""

import base64
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import unquote

from harness import BUILD, free_port

HERE = Path(__file__).parent
CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
FLAGS = QUIET + (["--no-sandbox"] if os.geteuid() == 0 else [])


def timed(function, *args, **options):
    start = time.perf_counter()
    result = function(*args, **options)
    return (time.perf_counter() - start) * 1000, result


class Driver:
    def __init__(self, home):
        self.home = home

    def run(self, *command, env=None):
        """Times a program from its start to its exit."""
        ms, done = timed(subprocess.run, command, env={**self.home.env, **(env or {})}, capture_output=True)
        assert done.returncode == 0, (command, done.stdout[-500:], done.stderr[-500:])
        return ms, done.stdout.decode()

    def spawn(self, *command, env=None):
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                env={**self.home.env, **(env or {})}, cwd=self.home.path, text=True)

    def find_process(self, program):
        return next(pid for pid in self.home.processes() if program in os.readlink(f"/proc/{pid}/exe"))

    def ref(self, snapshot, role, name):
        return re.search(self.REF.format(f'{role} "{name}"'), snapshot)[1]


class Browseruse(Driver):
    name = "browseruse"
    browser = "chromium"
    REF = r"{} \[(e\d+)\]"

    def ctl(self, *args):
        return self.run(BUILD / "browserusectl", "--port", str(self.port), *args)

    def start(self, url):
        """The daemon's own start counts, and so does the first snapshot."""
        self.port = getattr(self, "port", None) or free_port()
        return self.ctl("open", url, "--browser", self.browser)

    def pid(self):
        return self.find_process("browserused")

    def stop(self):
        pid = self.pid()
        self.ctl("shutdown")
        os.kill(pid, signal.SIGTERM)

    def open(self, url):
        self.ctl("navigate", url, "--observe", "none")

    def js(self, expression):
        return json.loads(self.ctl("--json", "evaluate", expression)[1])["data"].get("result")

    def snapshot(self):
        return self.ctl("snapshot", "--max-chars", "0")

    def settled_click(self, ref):
        return self.ctl("click", ref)

    def click(self, ref):
        return self.ctl("click", ref, "--no-settle")

    def type(self, ref, text):
        return self.ctl("type", ref, text, "--no-settle")

    def fill(self, ref, text):
        return self.ctl("fill", ref, text, "--no-settle")

    def screenshot(self, path):
        return self.ctl("screenshot", "-o", path)

    def pdf(self, path):
        return self.ctl("pdf", "-o", path)

    def read(self):
        return self.ctl("read", "--max-chars", "0")


class BrowseruseFirefox(Browseruse):
    name = "browseruse on Firefox"
    browser = "firefox"


class Commands:
    """The timed calls, for a driver that keeps a connection to browseruse and has command()."""

    pdf = read = None  # these are timed through the CLI alone

    def open(self, url):
        self.command("act", kind="navigate", url=url, observe="none")

    def snapshot(self):
        return self.command("snapshot", maxChars=0)

    def settled_click(self, ref):
        return self.command("act", kind="click", ref=ref)

    def click(self, ref):
        return self.command("act", kind="click", ref=ref, settle=False)

    def type(self, ref, text):
        return self.command("act", kind="type", ref=ref, text=text, settle=False)

    def fill(self, ref, text):
        return self.command("act", kind="fill", ref=ref, text=text, settle=False)


class BrowseruseHttp(Commands, Browseruse):
    name = "browseruse by HTTP"

    def post(self, method, params):
        self.connection.request("POST", "/command", json.dumps({"id": "default", "method": method, "params": params}),
                                {"Authorization": f"Bearer {self.token}"})
        reply = json.load(self.connection.getresponse())
        assert reply["ok"], reply
        return reply["data"]

    def command(self, method, /, **params):
        ms, data = timed(self.post, method, params)
        return ms, data.get("text") or data.get("diff") or data.get("path")

    def start(self, url):
        """The daemon's own start counts, and so does the first snapshot."""
        self.port = getattr(self, "port", None) or free_port()
        ms, token = self.ctl("token")
        self.token, self.connection = token.strip(), HTTPConnection("127.0.0.1", self.port)
        return ms + self.command("start", browser=self.browser)[0] + self.command("snapshot", url=url)[0], None

    def js(self, expression):
        return self.post("evaluate", {"expression": expression}).get("result")

    def screenshot(self, path):
        ms, made = self.command("screenshot")
        return ms, shutil.copy(made, path)


class Playwright(Driver):
    name = "Playwright"
    REF = r"{}[^\n]*?\[ref=(\w+)\]"
    process = None

    def call(self, *command):
        self.process.stdin.write(json.dumps(command) + "\n")
        self.process.stdin.flush()
        return tuple(json.loads(self.process.stdout.readline()))

    def start(self, url):
        """Node is running, and the library loaded, before the clock starts."""
        self.process = self.spawn("node", HERE / "playwright.mjs")
        return self.call("start", url, CHROMIUM, FLAGS)

    def pid(self):
        return self.process.pid

    def stop(self):
        self.call("stop")
        self.process.communicate()

    def open(self, url):
        self.call("open", url)

    def js(self, expression):
        return self.call("js", expression)[1]

    def snapshot(self):
        return self.call("snapshot")

    def click(self, ref):
        return self.call("click", ref)

    def type(self, ref, text):
        return self.call("type", ref, text)

    def fill(self, ref, text):
        return self.call("fill", ref, text)

    def screenshot(self, path):
        return self.call("screenshot", path)

    def pdf(self, path):
        return self.call("pdf", path)


class AgentBrowser(Driver):
    name = "agent-browser"
    REF = r"{}[^\n]*?ref=(e\d+)"
    ARCHITECTURE = "x64" if platform.machine() == "x86_64" else "arm64"
    PROGRAM = HERE / f"node_modules/@agent-browser/cli-linux-{ARCHITECTURE}-gnu/bin/agent-browser"

    def cli(self, *args):
        """The native program, without its wrapper in Node."""
        return self.run(self.PROGRAM, *args,
                        env={"AGENT_BROWSER_EXECUTABLE_PATH": CHROMIUM, "AGENT_BROWSER_ARGS": ",".join(FLAGS)})

    def start(self, url):
        return self.cli("open", url)

    def pid(self):
        return self.find_process("agent-browser")

    def stop(self):
        self.cli("close")

    def open(self, url):
        self.cli("open", url)

    def js(self, expression):
        return json.loads(self.cli("--json", "eval", expression)[1])["data"]["result"]

    def snapshot(self):
        return self.cli("snapshot")

    def click(self, ref):
        return self.cli("click", f"@{ref}")

    def type(self, ref, text):
        return self.cli("type", f"@{ref}", text)

    def fill(self, ref, text):
        return self.cli("fill", f"@{ref}", text)

    def screenshot(self, path):
        return self.cli("screenshot", path)

    def pdf(self, path):
        return self.cli("pdf", path)

    def read(self):
        return self.cli("read")


class McpServer(Driver):
    def request(self, method, params):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + "\n")
        self.process.stdin.flush()
        while "result" not in (reply := json.loads(self.process.stdout.readline())):
            assert "error" not in reply, reply
        return reply["result"]

    def tool(self, name, /, **arguments):
        ms, result = timed(self.request, "tools/call", {"name": name, "arguments": arguments})
        assert not result.get("isError"), result
        return ms, "\n".join(part.get("text", "") for part in result["content"])

    def connect(self, *command, env=None):
        """The server is running before the clock starts."""
        self.process = self.spawn(*command, env=env)
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {},
                                    "clientInfo": {"name": "bench", "version": "1"}})
        self.process.stdin.write('{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')

    def pid(self):
        return self.process.pid

    def stop(self):
        self.process.communicate()

    def js(self, expression):
        """Each server wraps a result in prose of its own."""
        text = self.evaluate(f"async () => '<<' + encodeURIComponent(JSON.stringify(await ({expression}))) + '>>'")
        return json.loads(unquote(re.search(r"<<([^ >]*)>>", text)[1]))


class BrowseruseMcp(Commands, McpServer, Browseruse):
    name = "browseruse MCP"
    command = McpServer.tool
    pid = Browseruse.pid

    def start(self, url):
        """The daemon's own start counts."""
        self.port = getattr(self, "port", None) or free_port()
        self.connect(BUILD / "browserusectl", "--port", str(self.port), "mcp", "--browser", self.browser)
        return self.tool("snapshot", url=url)

    def stop(self):
        McpServer.stop(self)
        Browseruse.stop(self)

    def evaluate(self, function):
        return self.tool("evaluate", expression=f"({function})()")[1]

    def screenshot(self, path):
        ms, result = timed(self.request, "tools/call", {"name": "screenshot"})
        return ms, Path(path).write_bytes(base64.b64decode(result["content"][1]["data"]))


class PlaywrightMcp(McpServer):
    name = "Playwright MCP"
    REF = Playwright.REF

    def start(self, url):
        config = self.home.path / "playwright-mcp.json"
        config.write_text(json.dumps({"browser": {"launchOptions": {"args": FLAGS}}}))
        self.connect(HERE / "node_modules/.bin/playwright-mcp", "--headless", "--isolated", "--browser", "chromium",
                     "--executable-path", CHROMIUM, "--config", config, "--caps", "pdf", *FLAGS[len(QUIET):])
        return self.open(url)

    def open(self, url):
        return self.tool("browser_navigate", url=url)

    def evaluate(self, function):
        return self.tool("browser_evaluate", function=function)[1]

    def snapshot(self):
        return self.tool("browser_snapshot")

    def settled_click(self, ref):
        """Its reply links to the new snapshot."""
        ms, text = self.tool("browser_click", target=ref)
        link = re.search(r"\[Snapshot\]\((.*)\)", text)
        return ms, (self.home.path / link[1]).read_text() if link else text

    def type(self, ref, text):
        return self.tool("browser_type", target=ref, text=text, slowly=True)

    def fill(self, ref, text):
        return self.tool("browser_type", target=ref, text=text)

    def screenshot(self, path):
        return self.tool("browser_take_screenshot", filename=path)

    def pdf(self, path):
        return self.tool("browser_pdf_save", filename=path)


class DevtoolsMcp(McpServer):
    name = "chrome-devtools-mcp"
    REF = r"uid=(\S+) {}"

    def start(self, url):
        self.connect(HERE / "node_modules/.bin/chrome-devtools-mcp", "--headless", "--isolated", "--executablePath",
                     CHROMIUM, "--viewport", "1280x720", "--no-usage-statistics", "--no-performance-crux",
                     "--no-pageIdRouting", *(f"--chromeArg={flag}" for flag in FLAGS),
                     env={"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1"})
        return self.open(url)

    def open(self, url):
        return self.tool("navigate_page", url=url)

    def evaluate(self, function):
        return self.tool("evaluate_script", function=function)[1]

    def snapshot(self):
        return self.tool("take_snapshot")

    def settled_click(self, ref):
        return self.tool("click", uid=ref, includeSnapshot=True)

    def fill(self, ref, text):
        return self.tool("fill", uid=ref, value=text)

    def screenshot(self, path):
        return self.tool("take_screenshot", filePath=path)


OURS = [Browseruse, BrowseruseHttp, BrowseruseMcp, BrowseruseFirefox]
PEERS = [Playwright, AgentBrowser, PlaywrightMcp, DevtoolsMcp]
