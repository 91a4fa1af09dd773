"""One browser, many tasks."""

import json
import os
import signal
import socket
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from harness import background, free_port, refused, wait_until
from harness.browsers import CHROMIUM, Gate, StandIn, browser_pid, browser_processes
from harness.faults import start_reloading

BY_PORT = "[browser]\ndebugPort = auto\n"


def running_browser(daemon):
    return daemon.call("list_tasks")["browser"]


def pid_of(daemon):
    return browser_pid(running_browser(daemon)["profileDir"])


def states(daemon):
    return {task["id"]: task["state"] for task in daemon.call("list_tasks")["tasks"]}


def expect_pages(daemon, *urls):
    """Asks the browser itself."""
    def open_pages():
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/json/list") as reply:
            return sorted(target["url"] for target in json.load(reply) if target["type"] == "page")

    port = running_browser(daemon)["debugPort"]
    wait_until(lambda: open_pages() == sorted(urls), f"the open pages to be {urls}")


def test_ids_are_made_and_never_shared(shared, task):
    made = [shared.call("start")["id"] for _ in range(2)]
    assert len({*made, task.id}) == 3 and {*made, task.id} <= states(shared).keys()
    with refused("TASK_EXISTS", task.id):
        task.call("start")
    assert task.js("1 + 1") == 2

    for made_id in made:
        shared.call("close", made_id)
    for method in "close", "cancel", "snapshot":
        with refused("TASK_NOT_FOUND", made[0]):
            shared.call(method, made[0])


@pytest.mark.soak
def test_close_leaves_no_tab_that_was_navigating(new_daemon, pages):
    daemon = new_daemon(BY_PORT)
    daemon.task().snapshot(stays := pages.add("Stays"))
    for _ in range(8):
        start_reloading(task := daemon.task(), pages)
        task.close()
    expect_pages(daemon, stays)


def test_close_takes_its_own_tabs_and_the_last_keeps_them(new_daemon, pages):
    daemon = new_daemon(BY_PORT)
    urls = [pages.add(name) for name in "abc"]
    first, second = daemon.task(), daemon.task()
    first.snapshot(urls[0])
    second.snapshot(urls[1])
    pid = pid_of(daemon)
    assert [task["url"] for task in daemon.call("list_tasks")["tasks"]] == urls[:2]

    assert not first.close()["pagesKept"]
    expect_pages(daemon, urls[1])
    assert second.close()["pagesKept"]

    third = daemon.task()
    assert third.js("location.href") == "about:blank"
    third.snapshot(urls[2])
    expect_pages(daemon, urls[1], urls[2])
    third.close()
    expect_pages(daemon, urls[2])
    assert pid_of(daemon) == pid


def test_only_an_idle_browser_is_closed(home, daemon):
    first, second = daemon.task(), daemon.task()
    with refused("BROWSER_BUSY", "1 other task", status="not-started"):
        first.close(closeBrowser=True)
    assert first.js("1") == second.js("1") == 1

    first.close()
    second.close()
    assert "browserClosed: true" in second.ctl("close", "--close-browser").stdout
    assert browser_processes(home, daemon) == [] and running_browser(daemon) is None
    assert not second.close(closeBrowser=True)["browserClosed"]


def test_shutdown_ends_everything_but_the_daemon(home, daemon, pages):
    busy, idle = daemon.task(), daemon.task()
    hanging = background(busy.js, "new Promise(() => {})")
    wait_until(lambda: states(daemon)[busy.id] == "busy")

    assert daemon.call("shutdown") == {"tasksClosed": 2, "browserClosed": True}
    with refused("CANCELLED", "shut down"):
        hanging.result()
    assert browser_processes(home, daemon) == [] and states(daemon) == {}
    assert daemon.task(idle.id).js("1") == 1


def test_cancel_ends_the_running_command(shared, task):
    assert task.call("cancel") == {"cancelled": False}
    hanging = background(task.js, "new Promise(() => {})")
    wait_until(lambda: states(shared)[task.id] == "busy")
    assert task.call("cancel") == {"cancelled": True}
    with refused("CANCELLED"):
        hanging.result()
    assert task.js("1") == 1


def test_starts_at_once_share_one_launch(home, new_daemon):
    gate = Gate(home)
    StandIn(home, "chromium", f"echo >>{home.path}/launches; {gate.script}")
    daemon = new_daemon()
    starts = [background(daemon.task, f"t{n}") for n in range(4)]
    wait_until(lambda: list(states(daemon).values()) == ["starting"] * 4)
    early = background(daemon.call, "evaluate", "t0", expression="6 * 7")
    with refused("TASK_EXISTS"):
        daemon.task("t0")
    gate.open()

    assert [start.result().js("1") for start in starts] == [1] * 4
    assert early.result()["result"] == 42
    assert (home.path / "launches").read_text() == "\n"


@pytest.mark.parametrize("method, task_id", [("close", "a"), ("cancel", "a"), ("shutdown", None)])
def test_a_start_can_be_called_off(home, new_daemon, method, task_id):
    gate = Gate(home)
    StandIn(home, "chromium", gate.script)
    daemon = new_daemon()
    start = background(daemon.task, "a")
    gate.await_arrival()

    daemon.call(method, task_id)
    with refused("CANCELLED"):
        start.result()
    wait_until(lambda: not browser_processes(home, daemon), "the launch to be undone")
    gate.open()
    assert daemon.task("a").js("1") == 1


def test_a_start_outlives_the_one_that_it_waited_for(home, new_daemon):
    gate = Gate(home)
    StandIn(home, "chromium", gate.script)
    daemon = new_daemon()
    first = background(daemon.task, "a")
    gate.await_arrival()
    second = background(daemon.task, "b")
    wait_until(lambda: "b" in states(daemon))

    daemon.call("close", "a")
    gate.open()
    assert first.exception().code == "CANCELLED" and second.result().js("1") == 1


def test_a_start_waits_for_a_closing_browser(home, new_daemon):
    gate = Gate(home)
    StandIn(home, "chromium", f'{CHROMIUM} "$@"; {gate.script}; exit')
    daemon = new_daemon()
    daemon.task()
    old = pid_of(daemon)
    closing = background(daemon.call, "shutdown")
    wait_until(lambda: running_browser(daemon) is None)
    start = background(daemon.task, "next")
    wait_until(lambda: states(daemon) == {"next": "starting"})
    gate.open()

    assert closing.result()["browserClosed"] and start.result().js("1") == 1
    assert pid_of(daemon) != old


@pytest.mark.parametrize("ini", ["", BY_PORT], ids=["pipe", "port"])
def test_a_dead_browser_fails_its_tasks_and_is_replaced(new_daemon, ini):
    daemon = new_daemon(ini)
    busy, idle = daemon.task(), daemon.task()
    hanging = background(busy.js, "new Promise(() => {})")
    wait_until(lambda: states(daemon)[busy.id] == "busy")
    os.kill(pid_of(daemon), signal.SIGKILL)

    fresh = daemon.task()
    with refused("BROWSER_GONE"):
        hanging.result()
    with refused("BROWSER_GONE", "Start the task again", status="not-started"):
        idle.snapshot()
    assert states(daemon) == {busy.id: "gone", idle.id: "gone", fresh.id: "idle"}
    busy.close()
    assert daemon.task(idle.id).js("1") == fresh.js("1") == 1


@pytest.mark.parametrize("browser, ini", [("chromium", ""), ("chromium", BY_PORT), ("edge", BY_PORT)],
                         ids=["pipe", "port and pipe", "port alone"])
def test_a_browser_exits_gracefully_when_its_daemon_is_killed(home, new_daemon, browser, ini):
    StandIn(home, "microsoft-edge")
    daemon = new_daemon(ini)
    profile = Path(daemon.call("start", browser=browser)["browser"]["profileDir"])
    pid = browser_pid(profile)
    assert os.getpgid(pid) == pid

    daemon.stop(signal.SIGKILL)
    wait_until(lambda: not home.processes(), "the browser to exit")
    assert json.loads((profile / "Default/Preferences").read_text())["profile"]["exit_type"] == "Normal"


def test_a_fixed_debugging_port_must_be_free(new_daemon):
    port = free_port()
    daemon = new_daemon(f"[browser]\ndebugPort = {port}\n")
    with socket.create_server(("127.0.0.1", port)), refused("BROWSER_CONFLICT", f"debugPort {port} is already taken"):
        daemon.task()
    assert daemon.call("start")["browser"]["debugPort"] == port
    expect_pages(daemon, "about:blank")


def test_an_idle_headless_browser_closes(home, new_daemon):
    daemon = new_daemon("[browser]\nidleMinutes = 0.001\n")
    task = daemon.task()
    assert task.js("new Promise(done => setTimeout(done, 300, 1))") == 1
    task.close()
    wait_until(lambda: not browser_processes(home, daemon), "the browser to close")
    assert daemon.task().js("1") == 1
