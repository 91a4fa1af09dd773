"""Pages that loop, never finish, or flood. Each costs only its own tab, and its task can get out."""

import itertools
from contextlib import suppress
from pathlib import Path

import pytest
from harness import PATIENCE, Refused, background, refused, wait_until
from harness.faults import start_reloading
from harness.memory import assert_peak_below, reset_peak

pytestmark = pytest.mark.soak_on_firefox

LONG = PATIENCE * 900
soak = pytest.mark.soak


def button(script):
    return f"<button>Go</button><script>document.querySelector('button').onclick = () => {{ {script} }}</script>"


@pytest.fixture
def calm(new_task, shared, pages):
    """A page of the same site. Afterwards the daemon must still be small."""
    reset_peak(shared)
    yield pages.add("Calm")
    assert_peak_below(shared, 100)


def others_go_on(new_task, task, calm):
    assert new_task().snapshot(calm, timeoutMs=LONG) == '"Calm"'
    assert task.id in [each["id"] for each in task.daemon.call("list_tasks")["tasks"]]


def leaves(task, calm):
    assert task.act("navigate", url=calm, timeoutMs=LONG)["diff"] == '"Calm"'


def start_loop(task, pages, script):
    """Returns the click that is still waiting, once the page has run into the script, or to its word BEGIN."""
    signal = pages.add("")
    ask = f"const ask = new XMLHttpRequest(); ask.open('GET', '{signal}?looping', false); ask.send();"
    task.snapshot(pages.add(button(script.replace("BEGIN", ask) if "BEGIN" in script else ask + script)))
    click = background(task.act, "click", ref="e1", expectText="never", timeoutMs=LONG)
    wait_until(lambda: pages.seen(f"{signal.rpartition('/')[2]}?looping"), "the click")
    return click


def cancel(task, click):
    task.call("cancel")
    with refused("CANCELLED") as caught:
        click.result()
    assert caught.value.status != "not-started"


def test_a_loop_in_a_click_handler_costs_only_its_tab(new_task, pages, calm):
    task = new_task()
    cancel(task, start_loop(task, pages, "for (;;);"))
    wait_until(lambda: is_stuck(task), "the loop")
    with refused("TIMEOUT", status="not-started"):
        task.act("click", ref="e1", timeoutMs=200)
    with refused("TIMEOUT", "close_tab", status="not-started"):
        task.act("navigate", url=calm, timeoutMs=200)
    others_go_on(new_task, task, calm)
    assert task.call("close_tab", timeoutMs=20000)["tabs"] == []
    assert task.call("new_tab", url=calm, timeoutMs=LONG)["url"] == calm


@pytest.mark.parametrize("script", [
    "setInterval(() => { BEGIN for (;;); })",
    pytest.param("for (;;);", marks=soak),
    pytest.param("(function again() { Promise.resolve().then(again) })()", marks=soak),
    pytest.param("(function again() { requestAnimationFrame(again); for (;;); })()", marks=soak),
    pytest.param("document.body.appendChild(document.createElement('iframe')).srcdoc = '<script>for (;;);<\\/script>'",
                 marks=soak),
], ids=["timer", "handler", "microtasks", "animation", "frame"])
def test_a_page_that_loops_can_be_left(task, pages, calm, script):
    cancel(task, start_loop(task, pages, script))
    wait_until(lambda: is_stuck(task), "the loop")
    leaves(task, calm)


def test_closing_a_looping_page_twice_does_not_keep_it_open(task, pages):
    cancel(task, start_loop(task, pages, "for (;;);"))
    wait_until(lambda: is_stuck(task), "the loop")
    with suppress(Refused):
        task.call("close_tab", timeoutMs=300)
    with suppress(Refused):
        task.call("close_tab", timeoutMs=15000)
    assert task.call("get_browser_state")["tabs"] == []


def is_stuck(task):
    try:
        task.snapshot(timeoutMs=300)
    except Refused as error:
        return error.code == "TIMEOUT"


@soak
def test_a_page_that_loops_as_it_loads(new_task, pages, calm):
    task = new_task()
    with refused("TIMEOUT"):
        task.snapshot(pages.add("<script>for (;;);</script>"), timeoutMs=3000)
    others_go_on(new_task, task, calm)
    leaves(task, calm)


@soak
def test_a_loop_holds_up_neither_many_tabs_of_its_site_nor_the_end(new_daemon, engine, pages):
    daemon, calm = new_daemon(f"[browser]\ntype = {engine}\n"), pages.add("Calm")
    stuck, last, *others = [daemon.task() for _ in range(8)]
    for other in others:
        other.snapshot(calm)
    click = start_loop(stuck, pages, "for (;;);")
    assert [other.snapshot(timeoutMs=10000) for other in others] == ['"Calm"'] * 6
    cancel(stuck, click)
    assert is_stuck(stuck)
    click = start_loop(last, pages, "for (;;);")
    stuck.close()
    assert daemon.call("shutdown", timeoutMs=LONG)["browserClosed"]
    with refused("CANCELLED"):
        click.result()


def test_a_page_that_streams_for_ever_is_read_and_left(task, pages, calm):
    def stream(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", "text/html; charset=utf-8")
        handler.end_headers()
        while not handler.server.stopping.wait(0.05):
            handler.wfile.write(b"<p>More</p>" + b" " * 2000)

    task.act("navigate", url=pages.route(stream), waitUntil="commit", settle=False)
    wait_until(lambda: '"More"' in task.snapshot())
    leaves(task, calm)


def test_redirects_without_end_are_a_network_error(task, pages, calm):
    turns = itertools.count()
    url = pages.route(lambda handler: handler.answer(status=302, headers={"Location": f"?{next(turns)}"}))
    with refused("NETWORK_ERROR", "REDIRECT", status="completed"):
        task.act("navigate", url=url)
    leaves(task, calm)


def test_a_page_that_reloads_without_end_costs_only_its_tab(new_task, pages, calm):
    task = new_task()
    start_reloading(task, pages)
    others_go_on(new_task, task, calm)


def test_a_tab_closes_while_its_page_navigates(task, pages):
    for _ in range(10):
        start_reloading(task, pages)
        assert task.call("close_tab", timeoutMs=LONG)["tabs"] == []
        task.call("new_tab")


def test_a_navigation_that_races_one_of_the_page_is_reported_truly(task, pages):
    def wins():
        start_reloading(task, pages)
        try:
            reply = task.act("navigate", url=away, timeoutMs=LONG)
        except Refused as error:
            assert error.code == "NETWORK_ERROR", error
            task.call("close_tab", timeoutMs=LONG)
            task.call("new_tab")
            return False
        assert (reply["url"], reply["status"], reply["diff"]) == (away, 202, '"Away"')
        return True

    away = pages.route(lambda handler: handler.answer("Away", status=202))
    for _ in range(8):
        wait_until(wins, "a navigation to win")


def test_dialogs_without_end_end_with_their_tab(new_task, pages, calm):
    task = new_task()
    task.snapshot(pages.add(button("for (let i = 0; ; i++) alert(i)")))
    assert task.act("click", ref="e1")["dialog"]["message"] == "0"
    assert [task.act("dialog", accept=True)["dialog"]["message"] for _ in range(3)] == ["1", "2", "3"]
    others_go_on(new_task, task, calm)
    assert task.call("close_tab")["tabs"] == []


def test_a_click_opens_one_of_endless_popups(task, pages, calm):
    task.snapshot(pages.add(button("window.tries = 0; setInterval(() => { tries++; open('') }, 20)")))
    task.act("click", ref="e1", settle=False, expectJs="tries > 20", timeoutMs=LONG)
    leaves(task, calm)
    assert len(task.call("get_browser_state")["tabs"]) == 2


def test_a_flood_in_the_console_keeps_the_latest(task, pages, calm):
    task.snapshot(pages.add(button("for (let i = 0; i < 1100; i++) console.log(i + ' ' + 'x'.repeat(5000))")))
    task.act("click", ref="e1", settle=False, timeoutMs=LONG)
    entries = wait_until(lambda: (found := task.call("console", limit=1000)["entries"]) and any(
        entry["text"].startswith("1099 ") for entry in found) and found, "the last message")
    assert len(entries) == 1000 and max(len(entry["text"]) for entry in entries) == 2001
    assert not any(entry["text"].startswith("99 ") for entry in entries)


def test_a_logged_value_that_repeats_itself_is_not_spelled_out(task, pages, calm):
    task.snapshot(pages.add("<script>let a = [1]; for (let i = 0; i < 40; i++) a = [a, a]; console.warn(a)</script>"))
    wait_until(lambda: any("Array(2)" in entry["text"] for entry in task.call("console")["entries"]), "the message")


@soak
@pytest.mark.parametrize("script, enough", [
    ("setInterval(() => { for (let i = 0; i < 20; i++) console.log('x'.repeat(10000), n++) }, 50)", 10000),
    ("for (let i = 0; i < 6; i++) (async () => {"
     " for (;;) await (await fetch('/share/common-licenses/GPL-3?' + n++)).text() })()", 3000),
    ("setInterval(() => { document.body.append(document.createElement('iframe')); n++ }, 100)", 150),
    ("setInterval(() => { try { history.pushState(0, '', '?' + n++) } catch {} }, 50)", 300),
], ids=["console", "network", "frames", "history"])
def test_a_flood_without_end(new_task, pages, calm, script, enough):
    task = new_task()
    task.snapshot(pages.add("<script>var n = 0</script>" + button(script)))
    task.act("click", ref="e1", settle=False, timeoutMs=LONG)
    wait_until(lambda: task.js("n", timeoutMs=LONG) > enough, "the flood", 4 * PATIENCE)
    assert 'button "Go"' in task.snapshot(maxChars=100, timeoutMs=LONG)
    others_go_on(new_task, task, calm)
    leaves(task, calm)


ADD_FRAME = "document.body.appendChild(document.createElement('iframe'))"


@soak
@pytest.mark.parametrize("step", [ADD_FRAME, ADD_FRAME + ".remove()", "history.pushState(0, '', '?' + n)"],
                         ids=["frames", "passing-frames", "history"])
@pytest.mark.alone
def test_a_flood_at_full_rate_holds_up_nobody_else(new_daemon, engine, pages, step):
    def flood():
        """Each turn of the page's loop takes a step. The page tells once it has done so for three seconds."""
        task, signal = daemon.task(), pages.add("")
        task.snapshot(pages.add("<body>"))
        task.js(f"""() => {{ const {{ port1, port2 }} = window.channel = new MessageChannel(); let n = 0;
            port1.onmessage = () => {{ port2.postMessage(n++); try {{ {step} }} catch {{}} }};
            setTimeout(() => port2.postMessage(0), 50);
            setTimeout(() => fetch('{signal}?flooding'), 3000) }}""")
        wait_until(lambda: pages.seen(f"{signal.rpartition('/')[2]}?flooding"), "the flood")
        return task

    daemon = new_daemon(f"[browser]\ntype = {engine}\n")
    flooding, other = flood(), daemon.task()
    other.snapshot(pages.add(button("document.body.append('Done')")))
    assert other.act("click", ref="e1")["diff"] == '+ "Done"'

    waiting = background(flooding.act, "wait", expectText="never", timeoutMs=LONG)
    wait_until(lambda: flooding.call("cancel") and waiting.done(), "the wait to be cancelled")
    assert waiting.exception().code == "CANCELLED"
    flooding.close()
    assert [each["id"] for each in daemon.call("list_tasks")["tasks"]] == [other.id]
    assert "Done" in other.snapshot()

    flood()
    assert daemon.call("shutdown")["browserClosed"]


@soak
def test_a_stream_that_may_not_be_stored_is_waited_for_while_it_flows(task, pages):
    def stream(parts):
        def respond(handler):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nCache-Control: no-store\r\nContent-Type: application/json\r\n"
                                b"Transfer-Encoding: chunked\r\n\r\n")
            for part in parts:
                handler.wfile.write(b"1\r\n%c\r\n" % part)
                handler.server.stopping.wait(0.15)
            handler.wfile.write(b"0\r\n\r\n")

        return pages.route(respond)

    late = "setTimeout(() => this.after('Late'), 2700)"
    ignore = f"fetch('{stream(b'1')}').then(r => {{ this.after(r.status); {late} }})"
    read = f"fetch('{stream(b'12345678')}').then(r => r.json()).then(number => this.after(number))"
    for script, diff in (ignore, '+ "200"'), (read, '+ "12345678"'):
        task.snapshot(pages.add(f'<button onclick="{script}">Go</button>'))
        assert task.act("click", role="button")["diff"] == diff


@soak
def test_downloads_without_end_stop_reaching_the_disk(task, pages, calm):
    task.snapshot(pages.add(button("""let n = 0; setInterval(() => n < 600 && Object.assign(
        document.createElement('a'), {
        href: URL.createObjectURL(new Blob(['x'])), download: `flood-${n++}.txt` }).click(), 120)""")))
    task.act("click", ref="e1", settle=False)
    wait_until(lambda: any(each.get("refused") for each in task.call("downloads")["downloads"]), "a refusal", 600)
    last = next(each for each in task.call("downloads")["downloads"] if each.get("refused"))
    with refused("LIMIT_EXCEEDED", "500 downloads"):
        task.call("downloads", wait=True, name=last["name"])
    directory = Path(task.call("downloads")["directory"])
    wait_until(lambda: len(list(directory.glob("flood-*"))) == 500, "the earlier downloads")
    leaves(task, calm)


@soak
def test_a_press_that_races_a_navigation_is_reported_truly(task, pages):
    away, outcomes = pages.add("Away"), set()
    for delay in range(0, 240, 2):
        task.snapshot(pages.add(f"""<button onpointerdown="sessionStorage.pressed = {delay}">Go</button><script>
            function leave() {{ setTimeout(() => location.replace('{away}'), {delay % 40}) }}</script>"""))
        ref = task.ref("button")
        task.js("leave()")
        status = "completed"
        try:
            task.act("click", ref=ref, settle=False)
        except Refused as error:
            status = error.status
        task.act("wait", expectText="Away")
        pressed = task.js("sessionStorage.pressed") == str(delay)
        assert status == "unknown" or pressed == (status == "completed"), (delay, status)
        outcomes.add(status)
    assert "completed" in outcomes
