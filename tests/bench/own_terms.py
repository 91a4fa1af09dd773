"""What is measured against browseruse itself: scaling, isolation, idleness and the cost of each interface."""

import json
import statistics
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from drivers import Browseruse, timed
from gi.repository import Gio, GLib
from harness import Daemon, Home, Refused, background
from harness.daemon import INTERFACE, OBJECT

# Seven elements a row.
ROWS = """<h1>Rows</h1><div id="list"></div><script>list.innerHTML = Array.from({length: %d}, (_, i) =>
    `<div class="row"><h3>Item ${i}</h3><p>Some <b>text</b> and <a href="/item/${i}">a link</a></p>` +
    `<span><button>Buy</button></span></div>`).join('')</script>"""


def median(rounds, function, *args, **options):
    return statistics.median([timed(function, *args, **options)[0] for _ in range(rounds + 1)][1:])


def status(daemon, field):
    return int(Path(f"/proc/{daemon.process.pid}/status").read_text().split(f"\n{field}:")[1].split()[0])


def proportion(daemon, url, rounds):
    task = daemon.task()
    task.snapshot(url)
    for row, options in (("Full snapshot", ["--max-chars", "0"]), ("Diff", ["--diff"]), ("Default budget", []),
                         ("Viewport", ["--viewport"])):
        driver = Browseruse(daemon.home)
        driver.port = daemon.port
        yield f"{row}, 35,000 elements, ms", median(rounds, driver.ctl, "--id", task.id, "snapshot", *options)
    task.close()


def scaling(daemon, pages):
    for rows in 5000, 50000:
        task = daemon.task()
        task.act("navigate", url=pages.add(ROWS % rows), observe="none", waitUntil="load", timeoutMs=300000)
        assert f"Item {rows - 1}" in task.snapshot(maxChars=0, timeoutMs=300000)
        size = f"{rows * 7:,} generated elements"
        yield f"Full snapshot, {size}, ms", median(3, task.snapshot, maxChars=0, timeoutMs=300000)
        yield f"Peak memory, {size}, MB", status(daemon, "VmHWM") / 1000
        task.close()
    time.sleep(2)
    yield "Memory after closing that task, MB", status(daemon, "VmRSS") / 1000

    frame = pages.add(ROWS % 20, host="localhost")
    for frames in 5, 50:
        task = daemon.task()
        assert task.snapshot(pages.add(f'<iframe src="{frame}"></iframe>' * frames), maxChars=0,
                             waitUntil="load").count("Item 19") == frames
        yield f"Full snapshot, {frames} cross-origin frames, ms", median(9, task.snapshot, maxChars=0)
        task.close()


def crowd(daemon, pages, url, rounds):
    tasks, times = [], []
    for _ in range(32):
        ms, task = timed(daemon.task)
        task.snapshot(pages.url("bench/form.html"))
        tasks.append(task)
        times.append(ms)
        time.sleep(0.2)
    yield "New task, ms", statistics.median(times)

    def others():
        return statistics.median(timed(task.snapshot)[0] for _ in range(max(1, rounds // 5)) for task in tasks[2:])

    def spin():
        with suppress(Refused):
            tasks[1].js("for (;;);")

    yield "Small snapshot among 32 tasks, ms", others()
    tasks[0].snapshot(url)
    busy = background(lambda: [tasks[0].snapshot(maxChars=0) and None for _ in range(rounds)])
    yield "The same beside another's large snapshots, ms", others()
    busy.result()
    hung = background(spin)
    yield "The same beside another's hung page, ms", others()
    tasks[1].call("cancel")
    hung.result()
    for task in tasks:
        task.close()


def interfaces(daemon, bus_address, rounds):
    task = daemon.task()
    envelope = json.dumps({"id": task.id, "method": "evaluate", "params": {"expression": "1"}})
    bus = Gio.DBusConnection.new_for_address_sync(
        bus_address, Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION,
        None, None)
    driver = Browseruse(daemon.home)
    driver.port = daemon.port

    yield "Evaluate through the private socket, ms", median(rounds * 10, daemon.send, envelope)
    yield "Evaluate through a broker, ms", median(
        rounds * 10, bus.call_sync, f"org.browseruse.Port{daemon.port}", OBJECT, INTERFACE, "Call",
        GLib.Variant("(s)", (envelope,)), None, Gio.DBusCallFlags.NONE, -1, None)
    yield "Evaluate through browserusectl, ms", median(rounds * 10, driver.ctl, "--id", task.id, "evaluate", "1")

    time.sleep(2)
    before = status(daemon, "voluntary_ctxt_switches")
    time.sleep(10)
    yield "Wake-ups in 10 idle seconds", status(daemon, "voluntary_ctxt_switches") - before
    task.close()


def report(pages, largest, rounds):
    with ExitStack() as stack:
        home = Home()
        stack.callback(home.remove)
        broker = stack.enter_context(subprocess.Popen(["dbus-daemon", "--session", "--nofork", "--print-address"],
                                                      stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True))
        stack.callback(broker.terminate)
        address = broker.stdout.readline().strip()
        daemon = Daemon(home, "[browser]\npasswordStore = basic\n", env={"DBUS_SESSION_BUS_ADDRESS": address})
        stack.callback(daemon.stop)
        daemon.start()

        print("\n| Measure | browseruse |\n|---|--:|")
        for part in (interfaces(daemon, address, rounds), proportion(daemon, largest, rounds),
                     crowd(daemon, pages, largest, rounds), scaling(daemon, pages)):
            for row, value in part:
                print(f"| {row} | {value:,.{int(value < 100)}f} |", flush=True)
