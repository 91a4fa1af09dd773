"""A browser that dies, stops, hangs or is closed by hand. What it was asked is answered, and logins stay."""

import itertools
import json
import os
import signal
import socket
import time
from contextlib import suppress

import pytest
from gi.repository import Gio, GLib

from harness import PATIENCE, Refused, background, refused, wait_until
from harness.browsers import StandIn, browser_processes
from harness.daemon import INTERFACE, OBJECT
from harness.faults import hang, helpers, main_process, memory, renderers

COUNTER = "<button onclick='this.dataset.clicks = ++window.clicks'>Add</button><script>clicks = 0</script>"


@pytest.fixture
def daemon(new_daemon, engine, display):
    return new_daemon(f"[browser]\ntype = {engine}\nheadless = true\n",
                      {"DISPLAY": display, "ASAN_OPTIONS": "quarantine_size_mb=8"})


def states(daemon):
    return {task["id"]: task["state"] for task in daemon.call("list_tasks")["tasks"]}


def begin_endless_click(task, pages):
    """Returns once the page is handling it."""
    mark = f"/hang?{task.id}-{task.daemon.port}"
    task.snapshot(pages.add(f"""<button onclick="const call = new XMLHttpRequest; call.open('GET', '{mark}', false);
                                                 call.send()">Pay</button>""", host="localhost"))
    click = background(task.act, "click", role="button", name="Pay", timeoutMs=80000)
    wait_until(lambda: pages.seen(mark), "the click to arrive")
    return click


@pytest.mark.soak_on_firefox
def test_a_browser_is_stopped_and_then_killed(home, daemon, site, pages):
    task, other = daemon.task(), daemon.task()
    site.sign_in(task, "ada")
    task.snapshot(pages.add(COUNTER))
    ref, pid = task.ref("button"), main_process(daemon)

    os.killpg(pid, signal.SIGSTOP)
    with refused("TIMEOUT", status="not-started"):
        task.act("click", ref=ref, timeoutMs=200)
    with refused("TIMEOUT", "a new tab"):
        daemon.task(timeoutMs=200)
    waiting = background(task.act, "click", ref=ref)
    wait_until(lambda: states(daemon)[task.id] == "busy")
    assert task.call("cancel")["cancelled"]
    with refused("CANCELLED", status="not-started"):
        waiting.result()
    other.close(timeoutMs=200)
    os.killpg(pid, signal.SIGCONT)
    task.act("click", ref=ref)
    assert task.js("clicks") == 1

    os.killpg(pid, signal.SIGSTOP)
    assert daemon.call("shutdown") == {"tasksClosed": 1, "browserClosed": True}
    assert not browser_processes(home, daemon)
    task = daemon.task()
    assert site.visit(task) == ("ada",) * 3

    click = begin_endless_click(task, pages)
    queued = background(task.act, "press", key="Enter")
    os.kill(main_process(daemon), signal.SIGKILL)
    assert click.exception().code == "BROWSER_GONE" and click.exception().status != "not-started"
    with refused("BROWSER_GONE", status="not-started"):
        queued.result()
    assert site.visit(daemon.task(task.id)) == ("ada",) * 3


@pytest.mark.soak
def test_a_browser_that_hangs_for_good_is_replaced(daemon, site):
    site.sign_in(daemon.task(), "ada")
    daemon.call("shutdown")
    task = daemon.task()
    assert task.js("new Promise(done => setTimeout(done, 18000, 'slow, not hung'))") == "slow, not hung"

    pid = main_process(daemon)
    hang(pid)
    waiting = background(task.js, "1")
    fresh = daemon.task()
    with refused("BROWSER_GONE", "stopped answering"):
        waiting.result()
    assert main_process(daemon) != pid and site.visit(fresh) == ("ada",) * 3

    hang(main_process(daemon))
    assert daemon.call("shutdown")["browserClosed"]


@pytest.mark.soak
def test_a_sign_in_outlasts_sigkill_a_moment_later(daemon, pages):
    """It is made by a script, so no navigation prompts the browser to save it."""
    task, url = daemon.task(), pages.add("""<button onclick="document.cookie = 'lasting=1; max-age=999';
                                                             document.cookie = 'session=1'">Sign in</button>""")
    task.snapshot(url)
    time.sleep(5)
    task.act("click", role="button", name="Sign in")
    time.sleep(3)
    pid = main_process(daemon)
    os.killpg(pid, signal.SIGKILL)
    task = daemon.task()
    task.snapshot(url)
    assert sorted(task.js("document.cookie").split("; ")) == ["lasting=1", "session=1"]


@pytest.mark.soak_on_firefox
def test_a_crashed_renderer_and_a_closed_window_cost_only_their_tabs(home, daemon, pages, display):
    def press(keys):
        assert home.run("xdotool", "mousemove", 400, 400, "click", 1, "key", keys,
                        env={"DISPLAY": display}).returncode == 0

    def has_tabs(task):
        return next(each["tabs"] for each in daemon.call("list_tasks")["tasks"] if each["id"] == task.id)

    bystander = daemon.task(headless=False)
    bystander.snapshot(pages.add(COUNTER))
    task = daemon.task()
    click = begin_endless_click(task, pages)
    victims = renderers(home) - {find_renderer(home, bystander)}
    for pid in victims:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not any(os.path.exists(f"/proc/{pid}") for pid in victims), "the spare renderer to go too")
    assert "crashed" in click.exception().message and click.exception().status != "not-started"
    assert bystander.js("clicks") == 0
    assert task.act("navigate", url=pages.add("Alive"))["diff"] == '"Alive"'

    waiting = background(task.js, "new Promise(() => {})")
    wait_until(lambda: states(daemon)[task.id] == "busy")
    press("ctrl+w")
    with refused("TAB_NOT_FOUND", "closed"):
        waiting.result()
    assert bystander.js("clicks") == 0

    press("ctrl+shift+w")
    wait_until(lambda: not has_tabs(bystander), "the last window to close")
    with pytest.raises(Refused, match="^(TAB_NOT_FOUND|BROWSER_GONE) .not-started"):
        bystander.snapshot()
    assert daemon.task().js("1") == 1


def find_renderer(home, task):
    """The one that grows when the task's page takes memory."""
    def sizes():
        found = {}
        for pid in renderers(home):
            with suppress(OSError, TypeError):
                found[pid] = memory(pid, "RssAnon")
        return found

    before = sizes()
    task.js("void (window.ballast = new Uint8Array(1e8).fill(1))")
    return max(sizes().items(), key=lambda item: item[1] - before.get(item[0], item[1]))[0]


def test_failing_launches_back_off_and_keep_their_reason(home, new_daemon):
    broken, launches = home.path / "broken", home.path / "launches"
    StandIn(home, "chromium", f"if [ -e {broken} ]; then echo >>{launches}; echo libnss3 is missing >&2; exit 9; fi")
    daemon = new_daemon("[browser]\ntype = chromium\n")
    broken.touch()

    for n_starts in range(1, 50):
        with refused("BROWSER_GONE", "status 9", "libnss3 is missing", status="not-started") as refusal:
            daemon.task()
        if "not launched again" in refusal.value.message:
            break
    assert 3 <= len(launches.read_text()) == n_starts - 1

    def start():
        with suppress(Refused):
            return daemon.task()

    broken.unlink()
    assert wait_until(start, "the pause to end").js("1") == 1


@pytest.mark.soak
def test_a_huge_message_costs_only_its_command(daemon):
    task, other = daemon.task(), daemon.task()
    before = memory(daemon.process.pid, "VmHWM")
    with refused("LIMIT_EXCEEDED", "64 MiB"):
        task.js("'x'.repeat(1.2e8)", timeoutMs=80000)
    assert task.js("console.log('x'.repeat(7e7)), 1", timeoutMs=80000) == other.js("1") == 1
    assert memory(daemon.process.pid, "VmHWM") - before < 180


@pytest.mark.soak
def test_commands_for_a_stopped_browser_do_not_pile_up(daemon):
    task, pid = daemon.task(), main_process(daemon)
    before, codes = memory(daemon.process.pid, "VmHWM"), []
    os.kill(pid, signal.SIGSTOP)
    while codes.count("LIMIT_EXCEEDED") < 2 and len(codes) < 20:
        codes.append(background(task.js, "1" + " " * 7_000_000, timeoutMs=20).exception().code)
    os.kill(pid, signal.SIGCONT)
    assert codes[0] == "TIMEOUT" and codes[-1] == "LIMIT_EXCEEDED", codes
    assert memory(daemon.process.pid, "VmHWM") - before < 300
    wait_until(lambda: not background(task.js, "1").exception(), "the browser to catch up")


@pytest.mark.soak
def test_replies_for_a_peer_that_does_not_read_do_not_pile_up(daemon):
    def ask(expression):
        message = Gio.DBusMessage.new_method_call(None, OBJECT, INTERFACE, "Call")
        envelope = {"id": task.id, "method": "evaluate", "params": {"expression": expression}}
        message.set_body(GLib.Variant("(s)", (json.dumps(envelope),)))
        message.set_serial(next(serials))
        peer.sendall(message.to_blob(Gio.DBusCapabilityFlags.NONE))

    def read_reply():
        head = stream.read(16)
        blob = head + stream.read(Gio.DBusMessage.bytes_needed(head) - len(head))
        message = Gio.DBusMessage.new_from_blob(blob, Gio.DBusCapabilityFlags.NONE)
        return message.get_reply_serial(), json.loads(message.get_body().unpack()[0]).get("error", {}).get("code")

    task, serials = daemon.task(), itertools.count(1)
    with socket.socket(socket.AF_UNIX) as peer, peer.makefile("rb") as stream:
        peer.settimeout(PATIENCE)
        peer.connect(str(daemon.socket))
        peer.sendall(b"\0AUTH EXTERNAL %s\r\nBEGIN\r\n" % str(os.geteuid()).encode().hex().encode())
        assert stream.readline().startswith(b"OK")
        for _ in range(20):
            ask("window.asked = (window.asked ?? 0) + 1, 'x'.repeat(5e6)")
        wait_until(lambda: task.js("window.asked") == 20, "all to be answered")
        replies = [read_reply() for _ in range(20)]
    assert [serial for serial, _ in replies] == list(range(1, 21))
    assert replies[0][1] is None and replies[-1][1] == "LIMIT_EXCEEDED"


def test_a_dead_display_is_named_as_the_cause(new_daemon, engine):
    daemon = new_daemon(f"[browser]\ntype = {engine}\n", {"DISPLAY": "unix:4711"})
    with refused("BROWSER_GONE", "cannot open its window", "doctor"):
        daemon.task(headless=False)


@pytest.mark.soak
@pytest.mark.alone
@pytest.mark.parametrize("engine", ["chromium"], indirect=True)
def test_a_frame_that_comes_late_is_waited_for(home, daemon, pages):
    task = daemon.task()
    task.snapshot(pages.add("""<button>Go</button><script>
        matchMedia('(max-width: 600px)').onchange = () => document.body.append('Narrow')</script>"""))
    task.act("click", ref="e1")
    [drawer] = helpers(home, "gpu-process", "GPU Process")
    os.kill(drawer, signal.SIGSTOP)
    resize = background(task.act, "resize", width=500, height=400)
    time.sleep(0.4)
    os.kill(drawer, signal.SIGCONT)
    assert "Narrow" in resize.result()["diff"]
