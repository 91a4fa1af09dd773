"""Secrets are typed only where the INI says, and never come back."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from harness import BUILD, refused, wait_until
from harness.managed import install_user, run
from harness.web import Web

PASSWORD = 'Zq7&"ü <x>\\9%Kw'
LOGIN = """<form action=/signed-in><label>User <input name=user></label>
<label>Password <input name=pw type=password></label><button>Go</button></form>
<button onclick="throw Error('x'.repeat(485) + document.forms[0].pw.value)">Throw</button>
<button onclick="echo(document.forms[0].pw.value)">Echo</button><p id=out></p><div contenteditable>Notes</div>
<script>function echo(value) {
    const box = document.createElement('p');
    document.title = box.textContent = value;
    out.textContent = [value, JSON.stringify(value), encodeURIComponent(value), box.innerHTML].join(' | ');
    localStorage.kept = value;
    console.log(value);
    fetch('/echoed', {method: 'POST', body: `.${value}`});
}</script>"""


def declare(home, name, value, mode=0o600):
    path = home.path / name
    path.write_text(value)
    path.chmod(mode)
    return path


def test_a_secret_reaches_its_origin_and_nothing_else(home, new_daemon, pages, engine):
    origin = pages.url().rstrip("/")
    declare(home, "user", "ada-lovelace", 0o440)
    daemon = new_daemon(f"""[browser]\ntype = {engine}\n[policy]\ndenyHosts = denied.test
[secret pw]\norigins = https://example.test, {origin}/\nfile = {declare(home, "pw", PASSWORD + chr(10))}
[secret user]\norigins = {origin}
[secret open]\norigins = {origin}\nfile = {declare(home, "open", "readable", 0o644)}
""", env={"CREDENTIALS_DIRECTORY": home.path})
    task = daemon.task()
    own, foreign = pages.add(LOGIN), pages.add(LOGIN, host="localhost")
    pages.add("<h1>Welcome</h1>", "/signed-in")
    password = {"role": "textbox", "name": "Password"}

    task.snapshot(pages.add(f"<iframe src='{foreign}'></iframe><iframe src='{own}' sandbox=allow-scripts></iframe>"),
                  waitUntil="load")
    for nth, theirs in enumerate(["localhost", "null"]):
        with refused("POLICY_DENIED", theirs, origin, status="not-started"):
            task.act("fill", **password, nth=nth, secret="pw")
    assert "value=hidden" not in task.snapshot() and task.js("1") == 1

    task.snapshot(pages.add(f"<iframe src='{own}'></iframe>", host="localhost"), waitUntil="load")
    assert "value=hidden" in task.act("fill", **password, secret="pw")["diff"]
    with refused("POLICY_DENIED", "Scripts"):
        task.js("1")

    task.snapshot(own)
    for code, word, params in [("INVALID_PARAMS", "pw", {"secret": "pv"}),
                               ("POLICY_DENIED", "chmod", {"secret": "open"}),
                               ("INVALID_PARAMS", "either", {"secret": "pw", "text": "x"})]:
        with refused(code, word, status="not-started"):
            task.act("fill", **password, **params)
    with refused("INVALID_PARAMS", "editor"):
        task.act("fill", selector="div", secret="pw")
    assert "value=hidden" in task.ctl("fill", task.ref("textbox", "User"), "--secret", "user").stdout
    task.act("fill", **password, secret="pw")
    with refused("POLICY_DENIED", "Scripts", status="not-started"):
        task.act("wait", expectJs="document.forms[0].pw.value[0] == 'Z'")

    replies = [task.act("click", role="button", name=name) for name in ("Throw", "Echo")]
    assert replies[0]["errors"][0].endswith("x[secret ") and replies[1]["title"] == "[secret pw]"
    assert replies[1]["diff"].count("[secret pw]") == 4
    cut = task.snapshot().index("[secret pw]") + 2
    replies += [task.snapshot(offset=cut), task.call("storage"), task.call("storage", action="export"),
                task.call("batch", steps=[{"method": "snapshot"}]), daemon.call("list_tasks"),
                daemon.call("get_config")]
    assert "holds a secret" in replies[4]["skipped"][0]
    stream = Web.of(daemon).post("act", task.id, {"Accept": "text/event-stream"}, kind="click", name=PASSWORD,
                                 role="link").read().decode()
    assert stream.count("[secret pw]") >= 3 and "Zq7" not in stream

    posted = wait_until(lambda: [each["id"] for each in task.call("network", url="/echoed")["requests"]
                                 if each.get("status")])[0]
    replies += [task.call("read", format=form) for form in ("markdown", "html")]
    replies += [task.call("console"), task.call("network", request=posted, maxChars=6)]
    assert '".[secr"' in json.dumps(replies[-1])
    assert ".[secret pw]" in Path(task.call("network", har=True)["path"]).read_text()

    replies.append(task.act("click", role="button", name="Go"))
    assert parse_qs(urlsplit(pages.seen("/signed-in")[-1].path).query) == {"user": ["ada-lovelace"], "pw": [PASSWORD]}
    assert replies[-1]["url"].endswith("?user=[secret user]&pw=[secret pw]")
    with refused("SCRIPT_ERROR", "[secret pw]"):
        task.js("throw Error(localStorage.kept)")
    assert not re.findall(".{0,20}(?:Zq7|Kw|lovelace).{0,40}", json.dumps(replies) + daemon.log)

    denied = {"cookies": [{"name": "a", "value": "b", "domain": "denied.test"}],
              "origins": [{"origin": "http://denied.test", "localStorage": [{"name": "a", "value": "b"}]}]}
    reply = task.call("storage", action="import", state=denied)
    assert (reply["cookies"], reply["items"], str(reply["skipped"]).count("policy refuses")) == (0, 0, 2)

    task.act("back")
    with refused("POLICY_DENIED", "Scripts"):
        task.js("1")


@pytest.mark.parametrize("section, words", [
    ("[secret]\norigins = https://a.test", "[secret NAME]"),
    ("[secret a]\nfile = /a", "needs origins"),
    ("[secret a]\norigins = https://a.test/login", "without a path"),
    ("[secret a]\nvalue = hunter2", "does not belong"),
    ("[secret a]\nfile = hunter2", "a path"),
])
def test_a_bad_declaration_stops_the_daemon(home, section, words):
    (home.config / "10049.conf").write_text(section)
    done = home.run(BUILD / "browserused", "--port", "10049")
    assert done.returncode != 0 and words in done.stderr and "hunter2" not in done.stderr


@pytest.mark.managed
def test_systemd_supplies_a_credential():
    install_user()
    config = Path.home() / ".config"
    for name, text in {"systemd/user/browseruse@.service.d/pw.conf": "[Service]\nLoadCredential=shop:%h/.config/pw\n",
                       "browseruse/10049.conf": "[secret pw]\norigins = https://a.test\ncredential = shop\n",
                       "pw": "hunter2\n"}.items():
        (config / name).parent.mkdir(parents=True, exist_ok=True)
        (config / name).write_text(text)
    run("systemctl", "--user", "daemon-reload")
    run("systemctl", "--user", "start", "browseruse@10049")
    assert "[secret pw]" in run("browserusectl", "--json", "call", "hunter2", status=1)
    run("systemctl", "--user", "stop", "browseruse@10049")
