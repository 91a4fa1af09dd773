"""What all acts have in common: targets, replies, expectations, batches and cancelling."""

import pytest
from harness import background, refused, wait_until

pytestmark = pytest.mark.soak_on_firefox

SHOP = """<title>Shop</title><h1>Shop</h1>
<ul><li>Tea <button onclick="log('tea')">Buy</button><li>Rice <button onclick="log('rice')">Buy</button></ul>
<button id="idle">Idle</button> <input aria-label="Note"> <button hidden class="gone">Hidden</button><p id="out"></p>
<script>window.result = []; function log(what) { result.push(what); out.textContent = 'Bought ' + what }</script>"""


@pytest.fixture
def shop(task, pages):
    task.snapshot(pages.add(SHOP))
    return task


def step(kind, **params):
    return {"method": "act", "params": {"kind": kind, **params}}


def test_the_reply_names_the_target_and_what_changed(shop):
    reply = shop.act("click", ref="e1")
    assert {key: reply[key] for key in ("title", "target", "changed", "diff")} == {
        "title": "Shop", "target": 'button "Buy" [e1]', "changed": True, "diff": '+ "Bought tea"'}
    assert shop.act("click", ref="e2")["diff"] == '- "Bought tea"\n+ "Bought rice"'
    reply = shop.act("click", selector="#idle")
    assert (reply["changed"], reply["diff"]) == (False, "")


def test_observe_and_settle(shop):
    assert 'heading "Shop"' in shop.act("click", ref="e1", observe="snapshot")["text"]
    assert shop.act("click", ref="e2", observe="none").keys() == {"url", "title", "target", "changed"}
    assert shop.act("click", ref="e1", settle=False).keys() == {"url", "title", "target"}
    assert shop.js("result") == ["tea", "rice", "tea"]


def test_delay_comes_before_the_page_is_read(shop):
    shop.js("idle.onmouseenter = () => setTimeout(() => log('late'), 700); 0")
    assert shop.act("hover", selector="#idle", delayMs=2500)["diff"] == '+ "Bought late"'


def test_each_way_to_name_a_target(shop):
    x, y = shop.js("(box => [box.x + 4, box.y + 4])(document.querySelector('button').getBoundingClientRect())")
    assert shop.act("click", x=x, y=y)["target"] == 'button "Buy" [e1]'
    shop.act("click", role="button", name="Buy", nth=1)
    shop.act("click", selector="li button", nth=0)
    shop.act("click", selector="li:last-child button")
    assert shop.js("result") == ["tea", "rice", "tea", "rice"]


@pytest.mark.parametrize("params, code, words", [
    ({"role": "button", "name": "Buy"}, "ELEMENT_AMBIGUOUS", ['[e1] in "Tea"', '[e2] in "Rice"']),
    ({"selector": "li button"}, "ELEMENT_AMBIGUOUS", ["[e1]", "[e2]"]),
    ({"role": "button", "name": "buy"}, "ELEMENT_NOT_FOUND", ['Similar: button "Buy"']),
    ({"role": "button", "name": "Buy", "nth": 2}, "ELEMENT_NOT_FOUND", ["Only 2"]),
    ({"selector": "#none"}, "ELEMENT_NOT_FOUND", ["#none"]),
    ({"selector": ".gone"}, "ELEMENT_HIDDEN", []),
    ({"selector": "li["}, "INVALID_PARAMS", ["not valid CSS"]),
    ({"ref": "e99"}, "ELEMENT_NOT_FOUND", ["e99"]),
    ({"ref": "Buy"}, "INVALID_PARAMS", ["not a ref"]),
    ({"x": 5000, "y": 5}, "ELEMENT_NOT_FOUND", ["outside the viewport"]),
    ({"x": 5}, "INVALID_PARAMS", ["exactly one way"]),
    ({"ref": "e1", "selector": "#idle"}, "INVALID_PARAMS", ["exactly one way"]),
    ({}, "INVALID_PARAMS", ["exactly one way"]),
    ({"ref": "e1", "expectSelector": "li["}, "INVALID_PARAMS", ["not valid CSS"]),
    ({"ref": "e1", "expectJs": "1 +"}, "SCRIPT_ERROR", ["SyntaxError"]),
])
def test_a_bad_target_is_refused_untouched(shop, params, code, words):
    with refused(code, *words, status="not-started"):
        shop.act("click", **params)
    assert shop.js("result") == []


def test_a_failed_expectation_says_that_the_action_happened(shop):
    with refused("TIMEOUT", 'expectUrl "/done"', status="completed"):
        shop.act("click", ref="e1", expectText="Bought tea", expectUrl="/done", timeoutMs=4000)
    with refused("TIMEOUT", "expectGone", status="completed"):
        shop.act("wait", expectGone="Bought tea", timeoutMs=4000)
    with refused("INVALID_PARAMS", "wait needs"):
        shop.act("wait")
    shop.act("wait", expectUrl="127.0.0.1*/added", expectJs="result.length === 1", expectSelector="#out")


def test_errors_never_repeat_what_was_typed(shop):
    shop.js("document.querySelector('input').oninput = event => event.target.value = ''; 0")
    for kind, params in ("fill", {"text": "hunter2"}), ("press", {"key": "hunter2"}):
        with pytest.raises(Exception) as caught:
            shop.act(kind, role="textbox", name="Note", **params)
        assert caught.value.code in ("ACTION_FAILED", "INVALID_PARAMS") and "hunter2" not in caught.value.message
    assert "hunter2" not in shop.daemon.log


def test_fill_reads_back_without_settling_too(shop):
    shop.act("fill", ref="e4", text="kept", settle=False)
    shop.js("document.querySelector('input').oninput = event => event.target.value = 'kept'; 0")
    with refused("ACTION_FAILED", "did not keep"):
        shop.act("fill", ref="e4", text="refused", settle=False)


def test_resize_changes_only_its_own_tab(new_task):
    task, other = new_task(), new_task()
    task.act("resize", width=500, height=400)
    assert [each.js("[innerWidth, innerHeight]") for each in (task, other)] == [[500, 400], [1280, 720]]


def test_scroll_reports_the_distance(task, pages):
    task.snapshot(pages.add('<body style="margin: 0; height: 2000px"><button style="margin-top: 1500px">Low</button>'))
    reply = task.act("scroll", direction="down", amount=300)
    assert reply["scrolled"] == {"x": 0, "y": 300, "above": 300, "below": 980}
    assert task.act("scroll", direction="bottom")["scrolled"]["y"] == 980
    assert task.act("scroll", direction="down")["changed"] is False
    task.act("scroll", direction="top")
    task.act("scroll", ref="e1")
    assert 780 < task.js("scrollY") < 1500


def test_a_batch_reports_each_step(shop):
    steps = shop.call("batch", steps=[step("click", ref="e1"), step("fill", ref="e4", text="x"),
                                      {"method": "evaluate", "params": {"expression": "result"}}])["steps"]
    assert [each["ok"] for each in steps] == [True] * 3
    assert (steps[0]["data"]["diff"], steps[2]["data"]["result"]) == ('+ "Bought tea"', ["tea"])


def test_a_batch_stops_at_the_first_failure_unless_told_otherwise(shop):
    steps = [step("click", ref="e1"), step("click", selector="#none"), step("click", ref="e2")]
    with refused("ELEMENT_NOT_FOUND", "Step 2", status="unknown") as caught:
        shop.call("batch", steps=steps)
    assert [each["ok"] for each in caught.value.data["steps"]] == [True, False]
    reply = shop.call("batch", steps=steps, stopOnError=False)
    assert ([each["ok"] for each in reply["steps"]], reply["failed"]) == ([True, False, True], 1)
    assert shop.js("result") == ["tea", "tea", "rice"]


@pytest.mark.parametrize("bad", [step("clik"), step("fill", ref="e4"), {"method": "close"}, {"method": "batch"}, 5,
                                 {"method": "snapshot", "parms": {}}])
def test_a_batch_is_validated_before_its_first_step(shop, bad):
    with refused("INVALID_PARAMS", "Step 2", status="not-started"):
        shop.call("batch", steps=[step("click", ref="e1"), bad])
    assert shop.js("result") == []


def test_a_batch_has_at_most_200_steps(shop):
    one = {"method": "evaluate", "params": {"expression": "result.push(1)"}}
    with refused("LIMIT_EXCEEDED", "200"):
        shop.call("batch", steps=[one] * 201)
    assert shop.call("batch", steps=[one] * 200)["steps"][-1]["data"]["result"] == 200


def test_cancel_ends_the_running_command_and_others_go_on(new_task, pages):
    task, other = new_task(), new_task()
    task.snapshot(pages.add("Ready"))
    hang = pages.route(lambda handler: handler.server.stopping.wait())
    waiting = background(task.call, "batch", steps=[
        {"method": "evaluate", "params": {"expression": f"fetch('{hang}')"}},
        {"method": "evaluate", "params": {"expression": "window.ran = true"}}], stopOnError=False)
    wait_until(lambda: pages.asked_for(hang))
    assert other.js("1 + 1") == 2
    task.call("cancel")
    with refused("CANCELLED", status="unknown"):
        waiting.result()
    assert task.js("typeof ran") == "undefined"


def test_a_field_keeps_its_ref_under_a_heading_that_echoes_it(task, pages):
    task.snapshot(pages.add("""<h1 id="head">Order</h1>
        <input aria-label="Name" oninput="head.textContent = 'Order for ' + value">"""))
    task.act("fill", ref="e1", text="Ada")
    assert 'textbox "Name" [e1] value="Ada B"' in task.act("type", ref="e1", text=" B")["diff"]
    task.js("head.textContent = 'Order for Cleo'")
    with refused("STALE_ELEMENT"):
        task.act("fill", ref="e1", text="Bob")


def test_a_point_reaches_into_a_turned_frame(task, pages):
    inner = pages.add("""<body style="margin: 0"><script>onclick = e => top.postMessage([e.x, e.y], '*')</script>
        <button>Ready</button>""", host="localhost")
    task.snapshot(pages.add(f"""<script>onmessage = e => window.hit = e.data</script><iframe src="{inner}"
        style="position: fixed; inset: 0; border: 0; width: 300px; height: 200px; rotate: 180deg"></iframe>"""),
                  waitUntil="load")
    task.act("wait", expectText="Ready")
    task.act("hover", role="button", name="Ready")
    task.act("click", x=50, y=40, expectJs="window.hit")
    assert task.js("hit") == pytest.approx([250, 160], abs=1)
