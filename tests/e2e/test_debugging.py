"""console and network."""

import json
from datetime import datetime
from pathlib import Path

import pytest
from harness import refused, wait_until

JSON = {"Content-Type": "application/json"}


def entries(task, last_text, **params):
    """The console's entries, once the one with this text has come."""
    wait_until(lambda: task.call("console", find=last_text)["entries"], last_text)
    return task.call("console", **params)["entries"]


def test_the_console_has_levels_sources_and_stacks(task, new_task, pages):
    url = pages.add("""<link rel=icon href=data:,><button onclick='explode()'>Go</button><script>
        console.debug('quiet');
        console.log('%s has %d', 'cart', 3);
        console.info('got', {a: 'b'}, [1, 2], null);
        console.warn('careful');
        function explode() { throw new TypeError('boom') }
        </script>""")
    task.snapshot(url)
    task.act("click", role="button", name="Go")
    found = entries(task, "boom")
    assert [(entry["level"], entry["text"]) for entry in found] == [
        ("debug", "quiet"), ("log", "cart has 3"), ("info", 'got {"a":"b"} [1,2] null'), ("warning", "careful"),
        ("error", "TypeError: boom")]
    assert found[3]["source"].startswith(f"{url}:5:") and "uncaught" not in found[3]
    assert found[4]["uncaught"] and found[4]["stack"].startswith(f"at explode ({url}:6:")
    assert task.call("console", level="warning")["entries"] == found[3:]
    assert task.call("console", since=found[3]["id"]) == {"entries": found[4:], "last": found[4]["id"]}
    assert task.call("console", tabId="t2")["entries"] == []
    assert "TypeError: boom" in task.ctl("console", "error").stdout
    assert new_task().call("console")["entries"] == []

    task.snapshot(pages.add("<link rel=icon href=data:,>Away"))
    task.act("back")
    task.js("for (let i = 0; i < 50; i++) console.log('same'); console.log('returned')")
    reloaded = task.js("performance.getEntriesByType('navigation')[0].type") == "back_forward"
    texts = [entry["text"] for entry in entries(task, "returned")]
    assert (texts.count("careful"), texts.count("same")) == (1 + reloaded, 50)

    task.js("for (let i = 0; i < 1100; i++) console.log('line', i); console.log('end' + 'x'.repeat(1e5))")
    flood = entries(task, "endx", limit=1000)
    assert (flood[0]["text"], len(flood[-1]["text"])) == ("line 101", 2001)
    reply = task.call("console")
    assert (len(reply["entries"]), reply["omitted"], reply["dropped"]) == (100, 900, reply["last"] - 1000)


def test_requests_are_listed_filtered_and_waited_for(task, pages):
    broken = pages.route(lambda handler: handler.connection.close())
    url = pages.add(f"""<link rel=icon href=data:,><script src='/redirect?to=/status/204'></script>
        <button onclick="fetch('/slow?ms=300&body=' + ++window.n).then(r => r.text())">Go</button>
        <script>n = 0; fetch('/status/500', {{method: 'POST'}}); fetch('{broken}')</script>""")
    task.snapshot(url)
    assert task.call("network", url=broken, wait=True)["failure"]
    assert task.call("network", status=500, wait=True)["method"] == "POST"

    def listed(**params):
        return [(request["url"].removeprefix(pages.url()), request.get("status"))
                for request in task.call("network", **params)["requests"]]

    page = task.call("network", types=["document"])["requests"][0]
    assert (page["url"], page["method"], page["status"]) == (url, "GET", 200) and page["durationMs"] >= 0
    assert "<button" in task.call("network", request=page["id"])["responseBody"]
    assert listed(types=["script"]) == [("redirect?to=/status/204", 302), ("status/204", 204)]
    assert set(listed(failed=True)) == {("status/500", 500), (broken.removeprefix(pages.url()), None)}
    assert listed(method="post") == listed(url="/sta*/5") == [("status/500", 500)]
    assert "status=500" in task.ctl("network", "--failed").stdout

    for n in "12":
        task.act("click", role="button", name="Go", settle=False)
        answer = task.call("network", url="/slow", wait=True)
        assert answer["responseBody"] == n and answer["durationMs"] >= 250
    assert listed(since=answer["id"]) == []
    with refused("TIMEOUT", "a response"):
        task.call("network", url="/never", wait=True, timeoutMs=100)
    with refused("INVALID_PARAMS", "no request 999"):
        task.call("network", request=999)


def test_bodies_outlive_their_page_and_secrets_are_masked(task, pages, tmp_path):
    api = pages.add('{"user": "ada", "access_token": "hush1"}', headers={**JSON, "Set-Cookie": "b=hush2; Path=/added"})
    task.snapshot(pages.add("<input type=password>", headers={"Set-Cookie": "a=hush3; Path=/added"}))
    task.act("fill", selector="input", text="hush7 &é")
    task.js("document.querySelector('input').onclick = ({target}) => { throw Error('Bad: ' + target.value) }; 0")
    assert task.act("click", selector="input")["errors"] == ["Error: Bad: ***"]
    task.js(r"""console.log('sid=hush8&' + JSON.stringify({token: {a: ['"}', 'hush9'], b: 'hush9'}, next: 1}))""")
    assert task.call("console", find="sid=")["entries"][0]["text"] == 'sid=***&{"token":{***},"next":1}'
    task.js("const p = document.querySelector('input').value; fetch('/status/204?' + new URLSearchParams({p}))")
    assert task.call("network", status=204, wait=True)["url"].endswith("?p=***")
    assert task.call("network", failed=True, url="/status/204")["requests"] == []
    task.js(f"""fetch('{api}?password=hush4&q=1', {{method: 'POST', headers: {{Authorization: 'Bearer hush5'}},
                     body: JSON.stringify({{name: 'ada', password: 'hush6'}})}}).then(r => r.text())""")
    number = task.call("network", url=api, wait=True)["id"]
    task.js("for (const name of 'ab') document.cookie = name + '=; Path=/added; Max-Age=0'")
    task.snapshot(pages.add("<p>Elsewhere", host="localhost"))

    masked = task.call("network", request=number)
    assert masked["url"] == f"{api}?password=***&q=1"
    assert json.loads(masked["requestBody"]) == {"name": "ada", "password": "***"}
    assert json.loads(masked["responseBody"]) == {"user": "ada", "access_token": "***"}
    assert masked["requestHeaders"]["Cookie"] == "***" and masked["mimeType"] == "application/json"
    assert "hush" not in json.dumps([masked, task.call("network")])
    revealed = json.dumps(task.call("network", request=number, reveal=True))
    assert [n for n in range(1, 7) if f"hush{n}" not in revealed] == []
    cut = task.call("network", request=number, maxChars=7)
    assert (cut["responseBody"], cut["truncated"]) == ('{"user"', True)

    archive = Path(task.call("network", har=True)["path"]).read_text()
    task.ctl("network", api, "--har", "--reveal", "-o", tmp_path / "api.har")
    [entry] = json.loads((tmp_path / "api.har").read_text())["log"]["entries"]
    assert "hush" not in archive and "Elsewhere" in archive
    assert entry["request"]["queryString"] == [{"name": "password", "value": "hush4"}, {"name": "q", "value": "1"}]
    assert {"name": "Authorization", "value": "Bearer hush5"} in entry["request"]["headers"]
    assert "hush6" in entry["request"]["postData"]["text"] and "hush1" in entry["response"]["content"]["text"]
    assert entry["response"]["status"] == 200 and datetime.fromisoformat(entry["startedDateTime"]).year > 2000


@pytest.mark.soak_on_firefox
def test_a_flood_of_bodies_pushes_out_the_oldest(task, pages):
    big, huge = pages.add("é" * 450_000), pages.add("x" * 3_000_000)
    binary = pages.add(b"\xff\x00\xfe", headers={"Content-Type": "application/octet-stream"})
    task.snapshot(pages.add("<p>Hello"))
    for url in [f"{big}?{n}." for n in range(22)]:
        task.js(f"fetch('{url}').then(r => r.text()).then(() => 0)")
        assert task.call("network", url=url, wait=True, maxChars=3)["responseBody"] == "ééé"
    reply = task.call("network")
    assert reply["dropped"] > 1 and len(reply["requests"]) <= 20

    task.js(f"Promise.all(['{huge}', '{binary}'].map(url => fetch(url).then(r => r.text()))).then(() => 0)")
    assert len(task.call("network", url=huge, wait=True, maxChars=0).get("responseBody", "")) <= 1 << 20
    answer = task.call("network", url=binary, wait=True)
    assert (answer["responseBody"], answer["responseEncoding"]) == ("/wD+", "base64")
