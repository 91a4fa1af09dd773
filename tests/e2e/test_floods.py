"""Pages that log or make requests at full rate, without waiting for any. Other tasks go on."""

import pytest
from harness import PATIENCE, wait_until

LONG = PATIENCE * 900
pytestmark = [pytest.mark.soak, pytest.mark.alone]


def flood(task, pages, statement, times=100):
    """Starts it in a page that counts its rounds in n."""
    task.snapshot(pages.add(f"""<p>Flood</p><script>var n = 0;
        const round = () => {{ for (let i = 0; i < {times}; i++, n++) {statement} }}</script>"""))
    task.js("void (window.timer = setInterval(round))", timeoutMs=LONG)


def logged(task, text):
    return [entry["text"] for entry in task.call("console", find=text, limit=1000)["entries"]]


def goes_on(task, pages):
    """Loads a page of another site, whose message and error must arrive."""
    since = task.call("console")["last"]
    url = pages.add("<button onclick='console.log(1); nothing()'>Go</button>", host="localhost")
    task.act("navigate", url=url, timeoutMs=LONG)
    task.act("click", role="button", timeoutMs=LONG)

    def levels():
        return [entry["level"] for entry in task.call("console", since=since)["entries"] if "favicon" not in str(entry)]

    assert wait_until(lambda: len(levels()) >= 2 and levels(), "its messages") == ["log", "error"]


def test_a_flood_in_the_console_is_bounded_and_said_to_be(new_task, pages, engine):
    task, other = new_task(), new_task()
    flood(task, pages, "console.log('line', n)")
    if engine == "firefox":
        wait_until(lambda: logged(task, "browseruse: The page logs so much"), "the notice")
    else:
        wait_until(lambda: task.call("console", limit=1).get("dropped"), "a full log")
    goes_on(other, pages)
    n = task.js("clearInterval(timer), n", timeoutMs=LONG)
    wait_until(lambda: logged(task, f"line {n - 1}"), "the last message")
    assert logged(task, "line")[-900:] == [f"line {i}" for i in range(n - 900, n)]
    assert task.call("console")["dropped"] > 0


@pytest.mark.parametrize("statement", ["setTimeout(() => nothing())", "reportError(n)", "Promise.reject(n)"],
                         ids=["thrown", "reported", "rejected"])
def test_a_flood_of_uncaught_errors(new_daemon, engine, pages, statement):
    daemon = new_daemon(f"[browser]\ntype = {engine}\n")
    task, other = daemon.task(), daemon.task()
    flood(task, pages, statement, 20000)
    for _ in range(8):
        goes_on(other, pages)
    assert task.call("console", limit=1)["entries"][0]["level"] in ("error", "warning")
    task.close()
    goes_on(other, pages)


def test_floods_in_several_consoles_and_tabs_that_come_and_go(new_task, pages):
    first, second, other = new_task(), new_task(), new_task()
    flood(first, pages, "console.log('x'.repeat(10000), n)")
    flood(second, pages, "console.error(n)")
    for _ in range(3):
        goes_on(other, pages)
        goes_on(new_task(), pages)
    first.close()
    goes_on(other, pages)
    second.act("navigate", url=pages.add("<script>console.log('Calm')</script>"), timeoutMs=LONG)
    wait_until(lambda: logged(second, "Calm"), "the next page's message")
    goes_on(other, pages)


@pytest.mark.parametrize("statement, times, is_cut_off", [
    ("fetch('/status/200?' + n).catch(() => {})", 3, False),
    ("fetch('/status/200?' + n).catch(() => {})", 100, True),
    ("fetch('/slow?ms=2000&' + n).catch(() => {})", 1, True),
    ("new Image().src = '/status/200?' + n", 100, True),
], ids=["steady", "full", "slow", "images"])
def test_a_flood_of_requests(new_daemon, engine, pages, statement, times, is_cut_off):
    if engine == "firefox" and times == 100:
        pytest.skip("Firefox needs minutes for the requests that are queued before the page can be stopped")
    daemon = new_daemon(f"[browser]\ntype = {engine}\n")
    task, other = daemon.task(), daemon.task()
    other.call("route", action="mock", url="/mocked", body="Mocked")
    flood(task, pages, statement, times)
    if engine == "firefox" and is_cut_off:
        wait_until(lambda: logged(task, "browseruse: The page made so many requests"), "the notice", 3 * PATIENCE)
    else:
        wait_until(lambda: task.js("n", timeoutMs=LONG) > 2000, "the flood", 3 * PATIENCE)
    goes_on(other, pages)
    assert other.js("fetch('/mocked').then(r => r.text())", timeoutMs=LONG) == "Mocked"
    assert task.snapshot(timeoutMs=LONG) == '"Flood"'
    task.act("navigate", url=pages.add("Calm"), timeoutMs=LONG)
    assert task.js("fetch('/status/200').then(r => r.status)", timeoutMs=LONG) == 200


def test_a_sound_page_with_many_requests_gets_them_all(task, pages):
    images = "".join(f"<img src='/status/200?{i}' onerror='n++'>" for i in range(2000))
    task.act("navigate", url=pages.add(f"<script>var n = 0</script>{images}"), waitUntil="load", timeoutMs=LONG)
    assert task.js("n") == 2000
    assert task.js("""Promise.all(Array.from({ length: 1000 }, (_, i) => fetch('/status/200?f' + i)
                      .then(r => r.text()))).then(all => all.length)""", timeoutMs=LONG) == 1000
    assert not logged(task, "browseruse")
