"""The limits of docs/limits.md that concern tasks and pages, from both sides."""

import re

import pytest
from harness import PATIENCE, Refused, background, refused, wait_until
from harness.memory import assert_peak_below, reset_peak
from harness.task import find_ref

pytestmark = pytest.mark.soak_on_firefox

LONG = PATIENCE * 900
soak = pytest.mark.soak


@pytest.fixture(autouse=True)
def cap(shared):
    reset_peak(shared)
    yield
    assert_peak_below(shared, 150)


def nested(tag, levels, content, root="document.body"):
    """The parser stops at 512 levels, and a script does not."""
    return f"""<script>{{ let element = {root};
        for (let i = 0; i < {levels}; i++) element = element.appendChild(document.createElement('{tag}'));
        element.innerHTML = `{content}` }}</script>"""


def test_the_depth_of_the_dom(task, pages):
    for tag in "div", "blockquote":
        url = pages.add("<body>" + nested(tag, 590, "Within") + nested(tag, 900, "Beyond") + "<p>After")
        for text in task.snapshot(url, maxChars=0), task.call("read")["text"]:
            assert "Within" in text and "Beyond" not in text and "nested too deeply" in text and "After" in text


def test_the_depth_of_a_name(task, pages):
    assert task.snapshot(pages.add(
        "<button aria-labelledby=a></button><button aria-labelledby=b></button><p hidden id=a><p hidden id=b>"
        + nested("span", 199, "Within", "a") + nested("span", 5000, "Beyond", "b")
    )) == 'button "Within" [e1]\nbutton "…" [e2]'


def test_deep_documents_in_deep_frames(task, pages):
    url = pages.add("Innermost")
    for _ in range(8):
        url = pages.add("<body>" + nested("li", 500, f'<iframe src="{url}"></iframe>'))
    task.act("navigate", url=url, waitUntil="load", observe="none", timeoutMs=LONG)
    wait_until(lambda: "Innermost" in task.call("read", timeoutMs=LONG)["text"], "the innermost frame")


@soak
def test_the_frames_of_a_tab(task, pages):
    task.snapshot(pages.add("<body>"))
    for first in range(1, 1011, 101):
        task.js("""(first) => { for (let i = first; i < first + 101; i++) {
            const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { height: 40 }));
            frame.contentDocument?.body.insertAdjacentHTML('beforeend', `<button onclick=this.remove()>${i}</button>`);
        } }""", args=[first], timeoutMs=LONG)
    text = wait_until(lambda: (text := task.snapshot(maxChars=0, timeoutMs=LONG)).count("button") >= 1000 and text,
                      "the frames")
    assert re.findall(r'button "(\d+)"', text) == [str(number) for number in range(1, 1001)]
    assert text.endswith("]" + "\niframe unread" * 10)
    clicked = task.act("click", ref=find_ref(text, "button", "1000"), timeoutMs=LONG)
    assert clicked["diff"].startswith('- button "1000"')


@soak
def test_the_depth_of_frames(task, pages, engine):
    task.snapshot(pages.add("<body>"))
    levels = task.js("""() => { let level = 0;
        for (let inner = document; level < 70; inner.body.append(++level))
            if (!(inner = inner.body.appendChild(inner.createElement('iframe')).contentDocument)) break;
        return level }""", timeoutMs=LONG)
    text = task.snapshot(maxChars=0, timeoutMs=LONG)
    assert levels == (9 if engine == "firefox" else 70)  # it leaves deeper frames empty
    assert re.findall(r'"(\d+)"', text) == [str(level + 1) for level in range(min(levels, 64))]
    assert text.endswith("iframe unread" if levels > 64 else "iframe")


def test_the_depth_of_a_result(task):
    def result(levels):
        return task.js(f"() => {{ let a = 1; for (let i = 0; i < {levels}; i++) a = {{ a }}; return a }}")

    assert str(result(200)).count("{") == 200
    for levels in 201, 400, 800:
        with refused("LIMIT_EXCEEDED", "nested", status="completed"):
            result(levels)
    with refused("SCRIPT_ERROR", status="completed"):
        result(100000)
    assert task.js("1") == 1


def test_a_result_that_repeats_itself(task, engine):
    doubled = "(n) => { let a = [1]; while (n--) a = [a, a]; return a }"
    assert task.js(doubled, args=[2]) == [[[1], [1]], [[1], [1]]]
    if engine == "firefox":  # Chromium spells it out itself, and takes for ever
        with refused("LIMIT_EXCEEDED", "repeats", status="completed"):
            task.js(doubled, args=[40])


def test_the_depth_of_a_request(shared, task):
    def send(levels):
        return shared.send('{"id": "%s", "method": "evaluate", "params": {"expression": "(a) => a.length", "args": %s}}'
                           % (task.id, "[" * levels + "]" * levels))

    assert send(2000)["data"] == {"result": 1}
    for levels in 2100, 1000000:
        assert send(levels)["error"]["actionStatus"] == "not-started"


def test_the_size_of_a_request(task):
    assert task.js("(text) => text.length", args=["x" * 1000000]) == 1000000
    with refused("LIMIT_EXCEEDED", "8 MiB", status="not-started"):
        task.js("(text) => text.length", args=["x" * (8 << 20)])


@soak
def test_the_size_of_a_result(task):
    assert len(task.js("'x'.repeat(10e6)", timeoutMs=LONG)) == 10e6
    with refused("LIMIT_EXCEEDED", "64 MiB", status="completed"):
        task.js("'x'.repeat(70e6)", timeoutMs=LONG)
    assert task.js("console.log('x'.repeat(70e6)); 1", timeoutMs=LONG) == 1


def test_a_title_and_a_table(task, pages):
    def table(rows):
        cell = "<th colspan=300 rowspan=9999>" + "x" * 1000
        return pages.add(f"<title>{'t' * 3000}</title><table><tr>{cell}{'<tr>' * rows}")

    reply = task.call("read", url=table(10), format="table", maxChars=0)
    assert len(reply["columns"]) == 256 and len(reply["rows"]) == 10
    with refused("LIMIT_EXCEEDED", "span"):
        task.call("read", url=table(2000), format="table")
    reply = task.call("read", format="text")
    assert (reply["text"], len(reply["title"])) == ("[table: too large to lay out]", 2000)


def test_routes(task):
    for number in range(100):
        task.call("route", url=f"/limit/{number}/", action="block")
    with refused("LIMIT_EXCEEDED", "100 routes"):
        task.call("route", url="/limit/more/", action="block")


def test_batch_steps(task):
    step = {"method": "console"}
    assert len(task.call("batch", steps=[step] * 200)["steps"]) == 200
    with refused("LIMIT_EXCEEDED", "200", status="not-started"):
        task.call("batch", steps=[step] * 201)


def test_queued_commands(shared, task, pages):
    signal = pages.add("") + "?queued"
    first = background(task.js, f"fetch('{signal}', {{ mode: 'no-cors' }}), new Promise(() => {{}})", timeoutMs=LONG)
    wait_until(lambda: pages.seen(signal.rpartition("/")[2]))
    waiting = [background(task.call, "console", timeoutMs=LONG) for _ in range(256)]
    surplus = wait_until(lambda: [each for each in waiting if each.done()])
    with refused("LIMIT_EXCEEDED", "256", status="not-started"):
        surplus[0].result()
    task.call("cancel")
    assert isinstance(first.exception(), Refused)
    assert [each for each in waiting if each.exception()] == surplus


@soak
def test_tabs(task, pages):
    for _ in range(63):
        task.call("new_tab", timeoutMs=LONG)
    with refused("LIMIT_EXCEEDED", "64 tabs", status="not-started"):
        task.call("new_tab")
    task.snapshot(pages.add("<button onclick=\"window.popup = window.open('')\">Open</button>"))
    assert "newTabs" not in task.act("click", ref="e1", expectJs="popup.closed", timeoutMs=LONG)
    assert len(task.call("close_tab")["tabs"]) == 63


@soak
def test_refs_that_no_snapshot_shows(task, pages):
    task.snapshot(pages.add("<body>"))
    for turn in range(100):
        task.js("(turn) => void (document.body.innerHTML = Array.from({ length: 5000 }, (_, i) => "
                "`<button>${(turn * 5000 + i).toString(2).replaceAll(0, 'a').replaceAll(1, 'b')}</button>`).join(''))",
                args=[turn])
        text = task.snapshot(selector="body", maxChars=0, timeoutMs=LONG)
    assert text.endswith("[e500000]")
    with refused("STALE_ELEMENT", "no longer there"):
        task.act("click", ref="e1")
    task.act("click", ref="e500000")


@pytest.mark.soak
def test_the_size_of_an_export(new_task, pages):
    task = new_task(profile="sandbox")
    for host in "127.0.0.1", "localhost":
        task.snapshot(pages.add("", host=host))
        task.js("void (localStorage.bulk = 'x'.repeat(4e6))")
    with refused("LIMIT_EXCEEDED", "7 MiB", "fewer origins"):
        task.call("storage", action="export")
    assert len(task.call("storage", action="export", origins=[pages.url()])["state"]["origins"]) == 1


@pytest.mark.soak
def test_the_size_of_a_har_file(task, pages, engine):
    if engine == "firefox":
        pytest.skip("Firefox keeps no more bodies than fit")
    script = pages.add("//" + "x" * 900_000, headers={"Content-Type": "text/javascript"})
    task.snapshot(pages.add("".join(f"<script src='{script}?{i}'></script>" for i in range(40))))
    with refused("LIMIT_EXCEEDED", "32 MB", "Narrow"):
        task.call("network", har=True)
    assert task.call("network", har=True, url="?1")["count"] == 11
