"""A password that a form puts into the address is shown nowhere."""

import json
from pathlib import Path
from urllib.parse import quote_plus

import pytest
from harness import refused

pytestmark = pytest.mark.soak_on_firefox

PASSWORD = "Zq7 &é(%"
LANDING = """<h1>In</h1><a href="#top">Top</a><a id=back>Back</a><a href="/docs?user=ada&k=12">Docs</a>
<script>back.href = '/login?next=' + encodeURIComponent(location.href); fetch('/status/204'); console.log(back.href)
</script>"""


def form(action, name, attributes=""):
    return f"""<form action="{action}"><input name=user value=ada><input name={name} type=password {attributes}>
        <button>Go</button></form>"""


def test_a_password_in_an_address_is_masked(task, pages):
    landing = pages.add(LANDING)
    task.snapshot(pages.add(form(landing, "k")))
    task.act("type", selector="[name=k]", text=PASSWORD)
    reply = task.act("click", role="button", name="Go")
    assert pages.asked_for(f"{landing}?user=ada&k={quote_plus(PASSWORD)}")
    assert reply["url"] == f"{landing}?user=ada&k=***"
    assert task.call("network", status=204, wait=True)["requestHeaders"]["Referer"] == reply["url"]

    links = task.snapshot(urls=True)
    assert "&k=***#top" in links and "%26k%3D***" in links and "&k=12" in links
    replies = [reply, links, task.call("get_browser_state"), task.daemon.call("list_tasks"), task.call("console"),
               task.call("network"), Path(task.call("network", har=True)["path"]).read_text(),
               task.call("batch", steps=[{"method": "read"}]), task.call("read", format="html"), task.daemon.log]
    assert "Zq7" not in json.dumps(replies)
    assert "Zq7" in task.js("location.href") and "Zq7" in json.dumps(task.call("network", reveal=True))

    # One that nobody typed, and too short to be looked for by itself.
    task.snapshot(pages.add(form(landing, "x", "value=ada")))
    assert task.act("click", role="button", name="Go")["url"] == f"{landing}?user=ada&x=***"

    # Keys that go to the focus of a page that was never read, which is sent to a server that fails.
    broken = pages.route(lambda handler: None)
    task.act("navigate", url=pages.add(form(broken, "y")), observe="none")
    task.js("document.forms[0].y.focus()")
    with refused("NETWORK_ERROR", "?user=ada&y=***"):
        task.act("type", text="Zq7" * 40, submit=True, observe="none")
    assert "Zq7" not in json.dumps(task.call("get_browser_state"))

    address = task.act("navigate", url=f"{landing}?password=Zq7&reset_password_token=t#access_token=t")["url"]
    assert address == f"{landing}?password=***&reset_password_token=t#access_token=t"
    assert "Zq7" not in json.dumps(task.call("snapshot", url=landing.replace("//", "//ada:Zq7@"), urls=True))
