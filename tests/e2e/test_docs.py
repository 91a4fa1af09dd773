"""The examples of README.md and docs/, typed in as a reader would after `make install-user`.

Each page gets a shell, an empty directory but for a few files, and tests/pages/shop.html open in its tasks. The same
page answers for localhost:3000 and for the example domains. harness/examples.py says how to mark an example.
"""

import json
import re
import ssl
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest

from harness import PATIENCE, ROOT, Daemon, Home, Pages, background, refused
from harness.browsers import CHROMIUM, QUIET
from harness.daemon import SANITIZER_REPORT
from harness.examples import examples_of, missing_line
from harness.managed import install_user, run
from harness.pages import Handler

DOCUMENTS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
CONFIG = Path.home() / ".config/browseruse"
SHOP = "https://shop.example.com"
EXTRA_ARGS = " ".join([*QUIET, "--ignore-certificate-errors", '"--host-resolver-rules=MAP *example* 127.0.0.1:8443"'])
FAILURE = re.compile(r'EXAMPLE FAILED|"ok": ?false|had no effect')


class Shop(Handler):
    def do_GET(self):
        if self.path.startswith(("/api/", "/invoice.pdf")):
            self.answer("{}", headers={"Content-Type": "application/json" if "api" in self.path else "application/pdf"})
        else:
            self.answer((ROOT / "tests/pages/shop.html").read_text())


@contextmanager
def serving(handler, port, pem=None):
    with ThreadingHTTPServer(("127.0.0.1", port), handler) as server:
        server.requests, server.routes = [], {}
        if pem:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.handle_error = lambda *dropped_connection: None
        background(server.serve_forever, 0.05)
        try:
            yield
        finally:
            server.shutdown()


@contextmanager
def readers_machine(directory):
    """The loopback is the test's own, so the ports that the examples name are free, and nothing else is reachable."""
    install_user()
    pem = directory / "shop.pem"
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
        "/CN=test", "-keyout", pem, "-out", pem)
    (CONFIG / "shop.secret").touch(0o600)
    (CONFIG / "shop.secret").write_text("the shop's password")
    (CONFIG / "browseruse.conf").write_text(f"""
[chromium]
extraArgs = {EXTRA_ARGS}
[chrome]
path = {CHROMIUM}
extraArgs = {EXTRA_ARGS}
[secret shop]
origins = {SHOP}
file = {CONFIG}/shop.secret
""")
    (Path.home() / ".curlrc").write_text("no-progress-meter\n")  # as on a terminal
    # The examples clone a profile of Chrome's and open it, with Chromium standing in.
    own = Path.home() / ".config/google-chrome"
    (own / "Profile 1").mkdir(parents=True)
    (own / "Profile 1/Preferences").write_text("{}")
    (own / "Local State").write_text('{"profile": {"info_cache": {"Profile 1": {"name": "Work"}}}}')
    with serving(Handler, 8000), serving(Shop, 3000), serving(Shop, 8443, pem):
        yield


def open_tasks(script):
    """Those that a page uses without starting them. A new task gives out its refs from e1."""
    listed = run("browserusectl", "--json", "list")
    for instance in json.loads(listed)["data"]["instances"]:
        for task in instance["tasks"]:
            run("browserusectl", "--port", instance["port"], "--id", task["id"], "close")
    if not re.search(r"browserusectl (--id \S+ )?open", script):
        run("browserusectl", "open", SHOP)
    if "1001" in script and not re.search(r"(?im)^(?=.*\b(start|snapshot.*url)\b).*1001", script):
        run("browserusectl", "--id", "1001", "open", SHOP)


def check_shell(examples, directory):
    """One shell runs them all, so that a variable lasts. Where the page shows output, that decides."""
    script = "set -o pipefail; trap 'echo \"EXAMPLE FAILED: $BASH_COMMAND\"' ERR\n"
    for number, example in enumerate(examples):
        script += f"exec >.output{number} 2>&1\n{example.text}"
    (directory / "report.pdf").write_text("%PDF")
    (directory / "steps.json").write_text('[{"method": "snapshot"}]')
    open_tasks("".join(example.text for example in examples))
    subprocess.run(["timeout", str(PATIENCE), "bash", "-c", script + f"\ntouch {directory}/.done"], cwd=directory,
                   stdin=subprocess.DEVNULL)

    for number, example in enumerate(examples):
        log = directory / f".output{number}"
        output = log.read_text() if log.exists() else ""
        if not (directory / f".output{number + 1}").exists() and not (directory / ".done").exists():
            yield f"{example.place} does not end:\n{output}"
            return
        if example.output and (line := missing_line(example.output, output)):
            yield f"{example.place} does not print {line!r}:\n{output}"
        elif not example.output and FAILURE.search(output) or SANITIZER_REPORT.search(output):
            yield f"{example.place} fails:\n{output}"


def check_unit(text):
    unit = CONFIG / ("example.slice" if "[Slice]" in text else "example.service")
    unit.write_text(text + "[Service]\nExecStart=/bin/true\n" * (unit.suffix == ".service"))
    assert str(unit) not in run("systemd-analyze", "--user", "verify", unit)


def check_ini(text):
    if re.search(r"^\[(Unit|Service|Slice)\]", text, re.M):
        check_unit(text)
        return
    (CONFIG / "10070.conf").write_text(text)
    try:
        run("browserusectl", "--port", 10070, "server", "restart")
    finally:
        run("systemctl", "--user", "reset-failed")


def check_json(text):
    while text := text.strip():
        text = text[json.JSONDecoder().raw_decode(text)[1]:]


def check_python(text):
    if not (test := re.match(r"def (test_\w+)\(task, pages\)", text)):
        open_tasks("1001")
        run(sys.executable, "-c", text)
        return
    with ExitStack() as stack:
        home, names = Home(), {"refused": refused}
        stack.callback(home.remove)
        daemon = Daemon(home).start()
        stack.callback(daemon.stop)
        exec(text, names)
        names[test[1]](daemon.task(), stack.enter_context(Pages()))


def check_document(path, directory):
    examples = examples_of(path)
    directory.mkdir()
    if commands := [example for example in examples if example.language == "sh"]:
        yield from check_shell(commands, directory)
    for example in examples:
        try:
            {"sh": str, "ini": check_ini, "json": check_json, "python": check_python}[example.language](example.text)
        except Exception as error:
            yield f"{example.place} fails: {error!r}"


@pytest.mark.managed
def test_every_example_works(tmp_path):
    with readers_machine(tmp_path):
        failures = [failure for number, path in enumerate(DOCUMENTS)
                    for failure in check_document(path, tmp_path / str(number))]
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)


def test_examples_are_found_and_marks_obeyed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```sh\nsudo apt install \\\n  x\none\n```\n<!-- not run: why -->\n```sh\ntwo\n```\n"
                    "<!-- before: three -->\n```console\n$ four \\\n  -x\nis 4\n...\n$ five\n```\n\n    [http]\n")
    assert [(example.language, example.text, example.output) for example in examples_of(page)] == [
        ("sh", "one\n", ""), ("sh", "three\n", ""), ("sh", "four \\\n  -x\n", "is 4\n...\n"), ("sh", "five\n", ""),
        ("ini", "[http]\n", "")]
    assert missing_line("a 1\n...\nb … d", "a  22\nx\nb c d") is None
    assert missing_line("b\na", "a\nb") == "a"


def test_the_links_lead_somewhere():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for page in DOCUMENTS:
        for name, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), f"{page.name}: {name}#{anchor}"
