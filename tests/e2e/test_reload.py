"""Reloading the INI, and the limits that protect an instance from its clients."""

import json
import signal
import socket

import websocket

from harness import BUILD, Task, background, refused, wait_until
from harness.browsers import Gate, StandIn


def reload(daemon, ini):
    (daemon.home.config / f"{daemon.port}.conf").write_text(ini)
    return daemon.call("reload_config")


def setting(daemon, name):
    return daemon.call("get_config")["settings"][name]["value"]


def ids(daemon):
    return {task["id"] for task in daemon.call("list_tasks")["tasks"]}


def test_a_bad_file_keeps_the_old_settings(new_daemon, home):
    daemon = new_daemon("[browser]\nidleMinutes = 1\n")
    with refused("INVALID_PARAMS", f"{daemon.port}.conf:3", "old settings stay"):
        reload(daemon, "[browser]\nidleMinutes = 2\nheadless = maybe\n")
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: f"{daemon.port}.conf:3" in daemon.log)
    assert setting(daemon, "browser.idleMinutes") == 1

    (home.config / f"{daemon.port}.conf").write_text("[browser]\nidleMinutes = 3\n[http]\nenabled = false\n")
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: setting(daemon, "browser.idleMinutes") == 3)
    assert daemon.call("get_config")["waiting"] == ["http.enabled"]


def test_policy_holds_at_once_and_launch_settings_wait(daemon, home, pages):
    (home.path / "files").mkdir()
    (home.path / "files/note.txt").write_text("a note")
    note, other = f"file://{home.path}/files/note.txt", pages.add("other", host="localhost")
    task, busy = daemon.task(), daemon.task()
    task.snapshot(other)
    pending = background(busy.act, "navigate", url=pages.url("hang?reload"))
    wait_until(lambda: pages.seen("hang?reload"))
    downloads = daemon.call("get_config")["downloadDir"]

    ini = ("[browser]\nviewport = 700x500\ndownloadDir = ~/new\nidleMinutes = 5\n[edge]\npath = /unused\n"
           "[policy]\ndenyHosts = localhost\nfileDirs = ~/files\n")
    for _ in range(2):
        reply = reload(daemon, ini)
        assert reply["waiting"] == ["browser.viewport", "browser.downloadDir", "policy.denyHosts", "policy.fileDirs"]
    assert "next browser" in reply["note"]
    for url in None, other, note:
        with refused("POLICY_DENIED"):
            task.snapshot(url)
    busy.call("cancel")
    assert pending.exception().code == "CANCELLED"
    assert daemon.task().js("innerWidth") == 1280 and daemon.call("get_config")["downloadDir"] == downloads

    daemon.call("shutdown")
    config = daemon.call("get_config")
    assert (config["waiting"], config["downloadDir"]) == ([], f"{home.path}/new")
    task = daemon.task()
    assert task.js("innerWidth") == 700 and "a note" in task.snapshot(note)
    assert reload(daemon, ini.replace("~/files", "~/none"))["waiting"] == []
    with refused("POLICY_DENIED"):
        task.snapshot()


def test_a_launch_sees_one_configuration(new_daemon, home):
    gate = Gate(home)
    StandIn(home, "chromium", gate.script)
    daemon = new_daemon()
    started = background(daemon.task)
    gate.await_arrival()
    reloaded = background(reload, daemon, "[browser]\nviewport = 700x500\n")
    with refused("TIMEOUT", "finish starting"):
        daemon.call("reload_config", timeoutMs=50)
    gate.open()
    assert reloaded.result()["waiting"] == ["browser.viewport"]
    assert started.result().js("innerWidth") == 1280


def test_abandoned_tasks_expire(daemon, pages):
    busy, asking, watched, left = (daemon.task(name) for name in ("busy", "asking", "watched", "left"))
    private = daemon.task("private", profile="sandbox")
    pending = [background(busy.js, "new Promise(() => {})", timeoutMs=80000),
               background(asking.call, "handoff", message="Please")]
    token = daemon.call("get_token")["token"]
    viewer = websocket.create_connection(f"ws://127.0.0.1:{daemon.port}/viewer",
                                         subprotocols=["browseruse", f"bearer.{token}"])
    viewer.send(json.dumps({"type": "watch", "task": "watched"}))
    wait_until(lambda: json.loads(viewer.recv()).get("tab"))
    wait_until(lambda: [task["state"] for task in daemon.call("list_tasks")["tasks"]].count("busy") == 2)

    reload(daemon, "[browser]\ntaskIdleMinutes = 0.01\n")
    wait_until(lambda: not ids(daemon) & {"left", "private"})
    daemon.task("later")
    wait_until(lambda: "later" not in ids(daemon))
    assert ids(daemon) == {"busy", "asking", "watched"}
    with refused("TASK_NOT_FOUND", "has expired"):
        left.js("1")
    with refused("TASK_NOT_FOUND", "has expired", "may have chosen"):
        private.snapshot(pages.add(""))

    viewer.close()
    for task, call in zip((busy, asking), pending):
        task.call("cancel")
        assert call.exception().code == "CANCELLED"
    wait_until(lambda: not ids(daemon))

    reload(daemon, "")
    daemon.task("left").close()
    with refused("TASK_NOT_FOUND", "There is no task"):
        Task(daemon, "left").js("1")


def test_a_connection_beyond_the_limit_is_told(daemon):
    peers = [socket.socket(socket.AF_UNIX) for _ in range(511)]  # beside the harness's own
    for peer in peers:
        peer.connect(str(daemon.socket))
    assert "LIMIT_EXCEEDED" in daemon.ctl("list-tasks", status=1).stderr
    assert daemon.call("list_tasks")["tasks"] == []

    with socket.socket(socket.AF_UNIX) as surplus:
        surplus.connect(str(daemon.socket))
        assert surplus.recv(1) == b""
    for peer in peers:
        peer.close()
    wait_until(lambda: daemon.home.run(BUILD / "browserusectl", "--port", daemon.port, "list-tasks").returncode == 0)
