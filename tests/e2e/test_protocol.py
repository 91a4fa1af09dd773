"""Where Chromium's protocol leaves something out, or says it in another way than it seems to."""

import base64
import json
import threading
from pathlib import Path

import pytest
from harness import PATIENCE, refused, wait_until

chromium_only = pytest.mark.parametrize("engine", ["chromium"], indirect=True)
pytestmark = pytest.mark.soak_on_firefox


def frame(url):
    return f'<iframe src="{url}"></iframe>'


def logged(task):
    return [entry["text"] for entry in task.call("console")["entries"] if "404" not in entry["text"]]


@chromium_only
def test_frames_in_frames_of_other_sites_leave_and_return(task, pages):
    inner = pages.add("<button>Inner</button><script>console.log('once')</script>")
    url = pages.add("<script>onpageshow = (event) => window.kept = event.persisted</script>"
                    + frame(pages.add(frame(inner), host="localhost")))
    task.act("navigate", url=url, expectText="Inner")
    task.act("navigate", url=pages.add("Away"))
    task.call("emulate", colorScheme="dark")
    task.call("route", url="/nowhere/", action="block")

    task.act("back", expectText="Inner")
    assert task.js("kept") and logged(task) == ["once"]
    assert task.js("() => matchMedia('(prefers-color-scheme: dark)').matches", role="button")


@chromium_only
def test_a_frame_that_loops_holds_up_no_setting(task, pages):
    signal = pages.add("")
    inner = pages.add(f"""Inner<script>onmessage = () => {{ const ask = new XMLHttpRequest();
        ask.open('GET', '{signal}?looping', false); try {{ ask.send() }} catch {{}} for (;;); }}</script>""",
                      host="looping.localhost")
    task.act("navigate", url=pages.add(frame(inner)), expectText="Inner")
    task.js("frames[0].postMessage(0, '*')")
    wait_until(lambda: pages.seen(f"{signal.rpartition('/')[2]}?looping"), "the loop")
    task.call("emulate", colorScheme="dark")
    task.call("route", url=signal, action="block")
    assert task.js(f"fetch('{signal}').catch(() => matchMedia('(prefers-color-scheme: dark)').matches)") is True
    task.call("close_tab")  # else it is kept, and takes a core from the next test


@chromium_only
def test_the_dialog_of_a_frame_goes_with_it(task, pages):
    def dialog():
        listed, = [each for each in task.daemon.call("list_tasks")["tasks"] if each["id"] == task.id]
        return listed["tabs"][0].get("dialog")

    def after(event):
        return f"fetch('{pages.route(lambda handler: (event.wait(PATIENCE), handler.answer()))}').then"

    ready, shown = threading.Event(), threading.Event()
    inner = pages.add("Inner<script>onmessage = () => alert('Hi')</script>", host="localhost")
    task.act("navigate", url=pages.add(frame(inner) + "<button onclick='alert(history.state)'>Go</button>"),
             expectText="Inner")
    task.js(f"""history.replaceState('kept', ''); {after(ready)}(() => frames[0].postMessage(0, '*'));
        void {after(shown)}(() => document.querySelector('iframe').remove())""")
    ready.set()
    wait_until(dialog, "the dialog")
    shown.set()
    wait_until(lambda: not dialog(), "the dialog to go")

    assert task.act("click", ref="e1")["dialog"]["message"] == "kept"
    task.act("dialog", accept=True)
    assert task.snapshot(pages.add("Next")) == '"Next"'


def test_a_page_that_may_run_no_scripts_is_worked(task, pages):
    task.snapshot(pages.add('<input type=checkbox style="top: 0"><input>',
                            headers={"Content-Security-Policy": "sandbox"}))
    assert task.act("click", ref="e1")["diff"].endswith("checked")
    assert 'value="ab"' in task.act("type", ref="e2", text="ab")["diff"]


@chromium_only
def test_whatever_is_thrown_is_named(task, pages):
    throws = "".join(f"<script>throw {value}</script>" for value in ("null", "false", "{ code: 7, f() {} }"))
    task.snapshot(pages.add(throws))
    assert logged(task) == ["null", "false", '{"code":7,"f":function}']
    with refused("SCRIPT_ERROR", '"false"'):
        task.js("throw false")


@chromium_only
def test_the_log_knows_binary_bodies_and_the_cache_in_memory(task, pages):
    def described(url):
        return [task.call("network", request=each["id"]) for each in task.call("network")["requests"]
                if each["url"] == url]

    script = pages.add("", headers={"Content-Type": "text/javascript", "Cache-Control": "max-age=999"})
    for _ in range(2):
        task.snapshot(pages.add(f'<script src="{script}"></script>'))
    assert [each["fromCache"] for each in described(script)] == [False, True]

    sink = pages.add("")
    for body in "new Uint8Array([255, 0, 128, 65])", "'héllo'":
        task.js(f"fetch('{sink}', {{ method: 'POST', body: {body} }}).then((reply) => reply.text())")
    assert [(each["requestBody"], each.get("requestEncoding")) for each in described(sink)] == [
        (base64.b64encode(bytes([255, 0, 128, 65])).decode(), "base64"), ("héllo", None)]


@chromium_only
def test_a_file_picker_without_an_input_is_named(task, pages):
    file = Path(task.call("downloads")["directory"]) / "picked.txt"
    file.write_text("")
    task.snapshot(pages.add('<button onclick="showOpenFilePicker()">Pick</button>'))
    with refused("UNSUPPORTED", "showOpenFilePicker"):
        task.act("upload", ref="e1", paths=[str(file)])
    file.unlink()


@chromium_only
def test_a_link_to_a_page_that_was_to_be_prerendered(task, pages):
    url = pages.add("<button onclick='this.remove()'>Next</button>")
    rules = json.dumps({"prerender": [{"urls": [url]}]})
    task.snapshot(pages.add(f'<script type=speculationrules>{rules}</script><a href="{url}">Go</a>'))
    wait_until(lambda: pages.asked_for(url), "the browser to fetch ahead")
    assert task.act("click", ref="e1")["diff"] == 'button "Next" [e2]'
    assert task.act("click", ref="e2")["diff"] == '- button "Next" [e2]'
