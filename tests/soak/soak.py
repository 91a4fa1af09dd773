"""Many tasks act at once, through all front ends, while their browser is killed again and again.

Each task has a page that counts its clicks and inputs and keeps a digest of them. After every action the reply must
show just the state that the task has worked out for itself. Some actions get too little time, and then the page must
agree with their actionStatus. After each kill the latest sign-in must still hold."""

import argparse
import os
import random
import re
import signal
import statistics
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

from fronts import FRONTS, Mcp
from harness import PATIENCE, Daemon, Home, Pages, Refused, background, wait_until
from harness.browsers import running
from harness.faults import descriptors, main_process, memory
from harness.task import find_ref
from harness.web import Web

PAGE = Path(__file__).with_name("counter.html").read_text()
STATE = re.compile(r'^(?!-)[+ ]*"(\S+ count=\d+ digest=\d+)"', re.M)
TIMEOUT_MS = PATIENCE * 900
HURRIED_SHARE = 0.01
LOGIN_AGE = 5  # seconds; a younger sign-in need not outlast SIGKILL of the browser
MEMORY_GROWTH_MAX = 1.15

# Freed memory that AddressSanitizer holds back would pass for growth.
ASAN_OPTIONS = "quarantine_size_mb=8"


class Run:
    """What the tasks and the killer share."""

    def __init__(self, daemon, pages, options):
        self.daemon, self.options = daemon, options
        self.counts, self.lock = Counter(), threading.Lock()
        self.over = threading.Event()
        self.loading = threading.Semaphore(4)  # Firefox finishes none of many new windows before the last
        self.n_kills = 0  # rises just before each
        self.oldest_login = 1  # that a page may still be shown
        self.samples = []
        self.url = pages.route(self.serve_counter)
        self.login_url = pages.route(self.serve_login)

    @staticmethod
    def serve_counter(handler):
        cookies = sorted(handler.headers.get("Cookie", "").split("; "))
        handler.answer(PAGE.replace("LOGIN", " ".join(cookies)), headers={"Cache-Control": "no-store"})

    @staticmethod
    def serve_login(handler):
        number = handler.path.partition("?")[2]
        handler.answer("Welcome", headers={"Set-Cookie": f"lasting={number}; Path=/; Max-Age=86400",
                                           "set-cookie": f"session={number}; Path=/"})

    def count(self, *names):
        with self.lock:
            self.counts.update(names)
            if self.counts["actions"] >= self.options.actions:
                self.over.set()

    def sign_in(self, number):
        task = self.daemon.task()
        task.act("navigate", url=f"{self.login_url}?{number}", timeoutMs=TIMEOUT_MS)
        task.close()
        return time.monotonic()

    def kill_now_and_then(self, signed_in):
        dice, stretch = random.Random(self.options.seed), self.options.actions / (self.options.kills + 1)
        for number in range(1, self.options.kills + 1):
            due = (number + dice.uniform(-0.4, 0.4)) * stretch
            while self.counts["actions"] < due or time.monotonic() < signed_in + LOGIN_AGE:
                if self.over.wait(0.05):
                    return
            pid = main_process(self.daemon)
            self.n_kills, self.oldest_login = number, number
            print(f"  kill {number} after {self.counts['actions']} actions", flush=True)
            os.kill(dice.choice([pid, -os.getpgid(pid)]), signal.SIGKILL)
            wait_until(lambda: not Path(f"/proc/{pid}").exists(), "the browser to be gone")

            # Before a new sign-in could hide the loss of the old one.
            witness = self.daemon.task()
            self.check_login(witness.snapshot(self.url, timeoutMs=TIMEOUT_MS), number)
            witness.close()
            signed_in = self.sign_in(number + 1)

    def check_login(self, text, oldest):
        found = re.search(r"lasting=(\d+) session=(\d+)", text)
        assert found and min(map(int, found.groups())) >= oldest, f"sign-in {oldest} is lost:\n{text}"

    def watch_resources(self):
        pid = self.daemon.process.pid
        while not self.over.wait(0.25):
            self.samples.append((self.counts["actions"], memory(pid), descriptors(pid)))

    def median_in(self, quarter, column):
        return statistics.median(sample[column] for sample in self.samples
                                 if sample[0] * 4 // self.options.actions == quarter - 1)


class Agent:
    """One task, and what its page must show."""

    def __init__(self, run, number):
        self.run, self.name = run, f"task{number}"
        self.front = FRONTS[number % len(FRONTS)](run.daemon, self.name)
        self.dice = random.Random(f"{run.options.seed} {number}")
        self.n_loads = self.count = self.digest = 0
        self.refs = []

    @property
    def state(self):
        return f"{self.name}.{self.n_loads} count={self.count} digest={self.digest}"

    def expect(self, text, *states):
        shown = STATE.findall(text)
        assert len(shown) == 1 and shown[0] in states, f"{self.name} expects one of {states}, but got:\n{text}"

    def load(self):
        self.n_loads, self.count, self.digest = self.n_loads + 1, 0, 0
        oldest = self.run.oldest_login
        self.front.start()
        text = self.front.call("snapshot", url=f"{self.run.url}?{self.name}.{self.n_loads}", timeoutMs=TIMEOUT_MS)
        self.expect(text, self.state)
        self.run.check_login(text, oldest)
        self.refs = [find_ref(text, "textbox")] + [find_ref(text, "button", str(n)) for n in range(1, 5)]

    def act(self):
        """Returns whether the page's state is still known."""
        choice, before = self.dice.randrange(len(self.refs)), self.state
        number = choice or 10 + self.count
        params = {"kind": "click"} if choice else {"kind": "fill", "text": str(number)}
        hurried = self.dice.random() < HURRIED_SHARE
        self.count, self.digest = self.count + 1, (self.digest * 31 + number) % 1000003
        try:
            timeout = int(2 ** self.dice.uniform(0, 10)) if hurried else TIMEOUT_MS
            text = self.front.call("act", ref=self.refs[choice], timeoutMs=timeout, **params)
        except Refused as error:
            if not hurried or error.code == "BROWSER_GONE":
                raise
            possible = {"not-started": [before], "completed": [self.state], "unknown": [before, self.state]}
            self.expect(self.front.call("snapshot", timeoutMs=TIMEOUT_MS), *possible[error.status])
            self.run.count(f"hurried, {error.status}")
            return False
        self.expect(text, self.state)
        self.run.count("actions", f"through {type(self.front).__name__}")
        return True

    def work(self):
        failures = Counter()
        while not self.run.over.is_set():
            try:
                with self.run.loading:
                    self.load()
                while not self.run.over.is_set() and self.act():
                    pass
            except Refused as error:
                # The MCP server gives its start the usual time, which a busy machine can exceed.
                slow = isinstance(self.front, Mcp) and error.code == "TIMEOUT" and "a new tab" in error.message
                cause = "slow start" if slow else "lost to a kill"
                failures[cause] += 1
                # A kill can cost a task one failure in its old tab, and one in a start that came too soon.
                assert slow or error.code == "BROWSER_GONE", f"{self.name}: {error}"
                assert failures[cause] <= 2 * (self.run.n_kills + slow), f"{self.name}, once too often: {error}"
                self.run.count(f"{cause}, {error.status}")


def set_up(stack, engine):
    home = Home()
    stack.callback(home.remove)
    bus = stack.enter_context(running(
        ["dbus-daemon", "--session", "--print-address", f"--address=unix:path={home.runtime}/bus"],
        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=home.environment({"XDG_DATA_DIRS": home.path})))
    home.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().decode().strip()
    daemon = Daemon(home, f"[browser]\ntype = {engine}\npasswordStore = basic\n", {"ASAN_OPTIONS": ASAN_OPTIONS})
    stack.callback(daemon.stop)
    return daemon.start()


def run_all(run, jobs):
    """The first failure ends the others."""
    futures = [background(job) for job in jobs]
    for future in futures:
        future.add_done_callback(lambda done: done.exception() and run.over.set())
    for failure in [future.exception() for future in futures]:
        if failure:
            raise failure


def soak(engine, options):
    with ExitStack() as stack:
        daemon = set_up(stack, engine)
        run = Run(daemon, stack.enter_context(Pages()), options)
        pid, began = daemon.process.pid, time.monotonic()
        with Web.of(daemon).get("/events"):
            idle = descriptors(pid) - 1  # with those that the HTTP server opens for its first client

        signed_in = run.sign_in(1)
        with ExitStack() as fronts:
            agents = [Agent(run, number) for number in range(options.tasks)]
            for agent in agents:
                fronts.callback(agent.front.close)
            run_all(run, [lambda: run.kill_now_and_then(signed_in), run.watch_resources, *(a.work for a in agents)])
        daemon.call("shutdown")
        with suppress(AssertionError):
            wait_until(lambda: descriptors(pid) <= idle, patience=10)
        report(engine, run, time.monotonic() - began, idle, descriptors(pid))


def report(engine, run, seconds, idle_before, idle_after):
    early, late = run.median_in(2, 1), run.median_in(4, 1)
    figures = {
        "seconds": f"{seconds:.0f}", "kills": run.n_kills, **dict(sorted(run.counts.items())),
        "daemon's MiB, 2nd and 4th quarter": f"{early:.1f}, {late:.1f}",
        "descriptors, 2nd and 4th quarter": f"{run.median_in(2, 2):.0f}, {run.median_in(4, 2):.0f}",
        "descriptors, idle before and after": f"{idle_before}, {idle_after}",
    }
    for name, figure in figures.items():
        print(f"  {name:36} {figure}", flush=True)
    assert run.n_kills > 0 or run.options.kills == 0, "too few actions for a kill"
    assert late <= early * MEMORY_GROWTH_MAX, f"the daemon's memory grows with {engine}"
    assert idle_after <= idle_before, f"the daemon keeps descriptors with {engine}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", choices=["chromium", "firefox"], help="by default both")
    parser.add_argument("--actions", type=int, default=50_000)
    parser.add_argument("--tasks", type=int, default=32)
    parser.add_argument("--kills", type=int, help="by default one for each 5,000 actions, and at least 3")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="fixes the choices, not the timing")
    options = parser.parse_args()
    if options.kills is None:
        options.kills = max(3, options.actions // 5000)
    for engine in [options.engine] if options.engine else ["chromium", "firefox"]:
        print(f"{engine}: {options.tasks} tasks, seed {options.seed}", flush=True)
        soak(engine, options)
        print("  passed")


if __name__ == "__main__":
    main()
