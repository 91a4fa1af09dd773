"""Ways to find the processes of a daemon's browser, and to harm them."""

import ctypes
import os
import re
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from .support import wait_until

PTRACE_SEIZE, PTRACE_INTERRUPT, WAIT_ALL = 0x4206, 0x4207, 0x40000000


def holder(profile):
    """The main process of the browser of either family that has a profile, or None."""
    for link in "SingletonLock", "lock":
        with suppress(FileNotFoundError):
            return int(re.search(r"\d+$", os.readlink(Path(profile) / link))[0])


def main_process(daemon):
    return holder(daemon.call("list_tasks")["browser"]["profileDir"])


def helpers(home, chromium_type, firefox_name):
    """The processes of one kind that the browser of either family has started."""
    def is_of_kind(pid):
        with suppress(OSError):
            return (f"--type={chromium_type}".encode() in Path(f"/proc/{pid}/cmdline").read_bytes() or
                    Path(f"/proc/{pid}/comm").read_text().startswith(firefox_name))

    return {pid for pid in home.processes() if is_of_kind(pid)}


def renderers(home):
    return helpers(home, "renderer", "Isolated Web")


def memory(pid, figure="VmRSS"):
    """In MiB."""
    return int(re.search(rf"{figure}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def hang(pid):
    """Stops the main thread of a process as a debugger does, so that only SIGKILL moves it."""
    def trace():
        ptrace = ctypes.CDLL(None).ptrace
        if ptrace(PTRACE_SEIZE, pid, None, None) == 0 and ptrace(PTRACE_INTERRUPT, pid, None, None) == 0:
            os.waitpid(pid, WAIT_ALL)
            outcome.append("held")
        held.set()
        if outcome:
            os.waitpid(pid, WAIT_ALL)  # which lets its parent hear of its end

    held, outcome = threading.Event(), []
    threading.Thread(target=trace, daemon=True).start()
    held.wait()
    assert outcome, f"cannot trace {pid}"


@contextmanager
def full(directory):
    """Leaves no room on the small file system of a directory, and takes up what others set free."""
    def fill():
        with suppress(OSError):
            while True:
                file.write(bytes(4096))

    def keep_full():
        while not over.wait(0.01):
            fill()

    path, over = Path(directory) / "filler", threading.Event()
    assert os.path.ismount(directory)
    with path.open("wb", buffering=0) as file:
        fill()
        filler = threading.Thread(target=keep_full)
        filler.start()
        try:
            yield
        finally:
            over.set()
            filler.join()
            path.unlink()


def start_reloading(task, pages):
    """Whatever the task does next races one of the page's own navigations."""
    url = pages.add("<script>onload = () => location.reload()</script>") + "?again"
    task.act("navigate", url=url, waitUntil="commit", settle=False)
    wait_until(lambda: len(pages.seen(url.rpartition("/")[2])) > 3, "the reloads")
