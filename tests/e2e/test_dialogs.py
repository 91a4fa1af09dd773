"""Alerts, confirms, prompts and the question before leaving."""

import pytest
from harness import Refused, refused, wait_until


@pytest.fixture
def asking(task, pages):
    task.snapshot(pages.add("""<button onclick="alert('Saved'); this.after('Alerted')">Alert</button>
        <button onclick="this.after('Answer ' + confirm('Delete it?'))">Confirm</button>
        <button onclick="this.after('Name ' + prompt('Your name', 'Ada'))">Prompt</button>
        <button onclick="confirm('One') && confirm('Two') && this.after('Both')">Twice</button>"""))
    return task


def click(task, name):
    return task.act("click", role="button", name=name)


def test_a_dialog_returns_the_action_and_blocks_the_page(asking):
    assert click(asking, "Alert")["dialog"] == {"type": "alert", "message": "Saved"}
    for method, params in (("snapshot", {}), ("evaluate", {"expression": "1"}), ("act", {"kind": "reload"}),
                           ("act", {"kind": "click", "ref": "e2"}), ("snapshot", {"url": "about:blank"})):
        with refused("DIALOG_OPEN", '"Saved"', status="not-started"):
            asking.call(method, **params)
    assert asking.call("get_browser_state")["tabs"][0]["dialog"]["message"] == "Saved"
    assert asking.act("dialog", accept=True)["diff"] == '+ "Alerted"'
    with refused("ACTION_FAILED", "No dialog"):
        asking.act("dialog", accept=True)


@pytest.mark.parametrize("accept", [True, False])
def test_a_confirm_gets_the_callers_answer(asking, accept):
    assert click(asking, "Confirm")["dialog"] == {"type": "confirm", "message": "Delete it?"}
    with refused("INVALID_PARAMS", "accept"):
        asking.act("dialog")
    assert asking.act("dialog", accept=accept)["diff"] == f'+ "Answer {str(accept).lower()}"'


@pytest.mark.parametrize("answer, result", [
    ({"accept": True, "text": "Zoë"}, "Zoë"), ({"accept": True}, "Ada"), ({"accept": False}, "null")])
def test_a_prompt(asking, answer, result):
    assert click(asking, "Prompt")["dialog"] == {"type": "prompt", "message": "Your name", "defaultText": "Ada"}
    assert asking.act("dialog", **answer)["diff"] == f'+ "Name {result}"'


def test_an_answer_reports_the_next_dialog(asking):
    click(asking, "Twice")
    assert asking.act("dialog", accept=True)["dialog"]["message"] == "Two"
    assert asking.act("dialog", accept=True)["diff"] == '+ "Both"'


def test_a_dialog_from_a_script_or_during_a_load(task, pages):
    with refused("DIALOG_OPEN", "Evaluated", status="unknown"):
        task.js("alert('Evaluated')")
    task.act("dialog", accept=True)
    assert task.act("navigate", url=pages.add("<script>alert('Hello')</script>Loaded"))["dialog"]["message"] == "Hello"
    assert task.act("dialog", accept=True)["diff"] == '"Loaded"'


def test_leaving_a_page_that_asks(task, pages):
    away = pages.add("Away")
    url = pages.add(f'<script>onbeforeunload = e => e.preventDefault()</script><input aria-label="Draft">'
                    f'<a href="{away}">Leave</a>')
    task.snapshot(url)
    task.act("click", role="textbox", name="Draft")
    assert task.act("navigate", url=away)["dialog"]["type"] == "beforeunload"
    assert task.act("dialog", accept=False)["url"] == url
    assert task.act("click", role="link", name="Leave")["dialog"]["type"] == "beforeunload"
    reply = task.act("dialog", accept=True)
    assert (reply["url"], reply["diff"]) == (away, '"Away"')


def test_a_tab_closes_with_its_dialog_open(asking):
    asking.call("new_tab")
    asking.call("switch_tab", tabId="t1")
    click(asking, "Confirm")
    assert [tab["id"] for tab in asking.call("close_tab")["tabs"]] == ["t2"]


@pytest.mark.parametrize("opener, way_out", [
    ("<input id=opener type=color>", {"kind": "press", "key": "Escape"}),
    ("<a id=opener href='exampleapp://open'>Open</a>", {"kind": "navigate", "url": "data:text/html,<input id=field>"}),
    ("<button id=opener onclick='navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })'>",
     {"kind": "reload"}),
], ids=["picker", "program", "passkey"])
@pytest.mark.parametrize("engine", ["chromium"], indirect=True)
def test_keys_that_the_browser_takes_for_itself_are_not_reported_as_typed(task, pages, opener, way_out):
    def is_refused():
        task.js("field.value = ''")
        try:
            task.act("type", selector="#field", text="x")
        except Refused as error:
            assert error.code == "ELEMENT_OBSCURED" and task.js("field.value") == ""
            return True

    def is_typed():
        return not is_refused() and task.js("field.value") == "x"

    field = "<input id=field style='position: fixed; bottom: 0'>"
    task.snapshot(pages.add(field + opener, host="localhost"))
    task.act("click", selector="#opener", observe="none")
    wait_until(is_refused, "the browser to open it")
    if way_out["kind"] != "press":
        with refused("ELEMENT_OBSCURED", "a dialog of the browser"):
            task.act("click", selector="#field")
        for kind, params in ("type", {"text": "x"}), ("press", {"key": "x"}), ("press", {"key": "x", "ref": "e1"}):
            with refused("ELEMENT_OBSCURED", "none of the keys"):
                task.act(kind, **params)
    task.call("act", **way_out)
    wait_until(is_typed, "the browser to close it")


def test_keys_that_the_page_turns_down_were_typed_all_the_same(task, pages):
    task.snapshot(pages.add("<input onkeydown='return false' onbeforeinput='return false'>"))
    for text in "a", "河":
        assert "value" not in task.act("type", ref="e1", text=text)["diff"]
        assert "value" not in task.act("type", text=text)["diff"]
    assert "value" not in task.act("press", key="a")["diff"]


@pytest.mark.parametrize("engine", ["chromium"], indirect=True)
def test_keys_for_a_picker_or_for_the_controls_of_a_player_count_as_pressed(task, pages):
    task.snapshot(pages.add("""<button onclick="day.showPicker()">Pick</button>
        <input id=day type=date value=2020-05-05><audio controls></audio>"""))
    task.act("click", ref="e1", expectJs="day.matches(':open')")
    wait_until(lambda: task.act("press", key="ArrowRight") and task.js("day.value") != "2020-05-05", "the picker")
    task.act("press", key="Enter", expectJs="!day.matches(':open')")

    task.act("focus", selector="audio")
    for key in "Tab", "Space":
        task.act("press", key=key)


def test_keys_that_an_earlier_listener_keeps_to_itself_were_pressed_all_the_same(task, pages):
    task.snapshot(pages.add(""))
    task.js("""document.write(`<body><script>addEventListener('keydown', (event) => {
        event.stopImmediatePropagation(); document.body.append('Heard') }, true)</script>`); document.close()""")
    assert "Heard" in task.act("press", key="a")["diff"]
