"""Downloads: waiting for them, their failures and their limits."""

import fcntl
import os
import resource
import signal
import threading
from pathlib import Path

import pytest

from harness import PATIENCE, background, refused, wait_until
from harness.faults import main_process


def attachment(name):
    return {"Content-Type": "application/octet-stream", "Content-Disposition": f"attachment; filename={name}"}


def endless(pages, name, pause=0):
    """The address of a download without end, and an event that tells of the browser hanging up, or ends it."""
    def respond(handler):
        handler.send_response(200)
        for header in attachment(name).items():
            handler.send_header(*header)
        handler.end_headers()
        try:
            while not pages.stopping.wait(pause) and not hung_up.is_set():
                handler.wfile.write(bytes(1 << 16))
        finally:
            hung_up.set()

    hung_up = threading.Event()
    return pages.route(respond), hung_up


def test_downloads_are_listed_and_waited_for(new_task, pages, tmp_path):
    task, other = new_task(), new_task()
    release = threading.Event()

    def slowly(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", "application/octet-stream")
        handler.send_header("Content-Disposition", "attachment; filename=slow.bin")
        handler.send_header("Content-Length", 8192)
        handler.end_headers()
        handler.wfile.write(b"a" * 4096)
        release.wait()
        handler.wfile.write(b"b" * 4096)

    task.snapshot(pages.add(f'<a href="{pages.route(slowly)}">Slow</a>'
                            '<a href="data:text/plain,hi" download="q.txt">Quick</a>'))
    try:
        with refused("TIMEOUT", "to begin"):
            task.call("downloads", wait=True, timeoutMs=50)
        task.act("click", role="link", name="Quick", settle=False)
        with open(__file__) as unwritable, refused("INTERNAL_ERROR", "Cannot copy", status="not-started"):
            task.call("downloads", wait=True, fd=0, fds=[unwritable.fileno()])
        task.ctl("downloads", "--wait", "-o", tmp_path / "copy")
        assert (tmp_path / "copy").read_text() == "hi"
        task.act("click", role="link", name="Slow", settle=False)
        wait_until(lambda: task.call("downloads", name="*.bin")["downloads"])
        with refused("TIMEOUT", "to end"):
            task.call("downloads", wait=True, timeoutMs=50)
        assert "Add wait" in task.ctl("downloads", "-o", tmp_path / "copy", status=1).stderr
        assert (tmp_path / "copy").read_text() == "hi"
        task.call("new_tab")
        task.call("close_tab", index=0)
        waiting = background(task.call, "downloads", wait=True)
    finally:
        release.set()
    assert Path(waiting.result()["path"]).read_bytes() == b"a" * 4096 + b"b" * 4096
    assert [(each["name"], each["state"], each["bytes"]) for each in task.call("downloads")["downloads"]] == [
        ("q.txt", "completed", 2), ("slow.bin", "completed", 8192)]
    assert other.call("downloads")["downloads"] == []
    task.ctl("downloads", "--name", "*.bin", "-o", tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == b"a" * 4096 + b"b" * 4096


def partial(pages, name, length, release):
    """The address of a download that breaks off once it is released."""
    def respond(handler):
        handler.protocol_version = "HTTP/1.1"  # Firefox does not hold older servers to their length
        handler.answer(b"x" * 100_000, headers={**attachment(name), "Content-Length": length})
        release.wait(PATIENCE)

    return pages.route(respond)


@pytest.mark.parametrize("profile", [None, "sandbox"])
def test_a_download_that_fails_leaves_nothing(new_task, pages, engine, profile):
    task, release = new_task(profile=profile), threading.Event()
    directory = Path(task.call("downloads")["directory"])
    before = set(directory.rglob("*"))

    if engine == "chromium":
        task.act("navigate", url=partial(pages, "huge.iso", 5 << 30, release), settle=False)
        with refused("LIMIT_EXCEEDED", "huge.iso", "4 GiB"):
            task.call("downloads", wait=True)
    task.act("navigate", url=partial(pages, "half.tar.gz", 200_000, release), settle=False)
    wait_until(lambda: any(path.suffix in (".part", ".crdownload") for path in directory.rglob("*")))
    release.set()
    with refused("NETWORK_ERROR", "half.tar.gz"):
        task.call("downloads", wait=True)
    wait_until(lambda: set(directory.rglob("*")) == before, "the unfinished files to go")


@pytest.mark.soak
def test_firefox_stops_a_download_without_end(new_daemon, pages):
    daemon = new_daemon("[browser]\ntype = firefox\n")
    task = daemon.task()
    limited = [pid for pid in daemon.home.processes() if resource.prlimit(pid, resource.RLIMIT_FSIZE)[0] == 4 << 30]
    assert limited
    for pid in limited:  # to spare the disk
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (64 << 20, 64 << 20))
    task.act("navigate", url=endless(pages, "endless.bin")[0], settle=False)
    with refused("NETWORK_ERROR", "endless.bin"):
        task.call("downloads", wait=True)
    assert not list(Path(task.call("downloads")["directory"]).rglob("endless*"))
    assert "Alive" in task.snapshot(pages.add("Alive"))


def test_what_a_browser_left_unfinished_goes_once_nobody_shares_the_directory(home, new_daemon):
    incoming = home.path / "got/.incoming"
    incoming.mkdir(parents=True)
    for name in "a.crdownload", "b.x1234567.pdf.part", "whole.pdf", "../own.part":
        (incoming / name).write_text("x")
    daemon = new_daemon(f"[browser]\ndownloadDir = {incoming.parent}\n")
    daemon.task()
    assert {path.name for path in incoming.parent.rglob("*.*")} == {".incoming", "whole.pdf", "own.part"}

    (incoming / "theirs.part").write_text("x")
    other = os.open(incoming, os.O_RDONLY)
    fcntl.flock(other, fcntl.LOCK_SH)
    daemon.stop()
    os.close(other)
    assert (incoming / "theirs.part").exists()


@pytest.mark.soak_on_firefox
def test_what_a_killed_browser_left_unfinished_goes_while_its_task_stays(new_daemon, engine, pages):
    daemon, release = new_daemon(f"[browser]\ntype = {engine}\n"), threading.Event()
    task = daemon.task()
    incoming = Path(task.call("downloads")["directory"]) / ".incoming"
    task.act("navigate", url=partial(pages, "half.bin", 200_000, release), settle=False)
    wait_until(lambda: any(path.suffix in (".part", ".crdownload") for path in incoming.iterdir()))
    os.killpg(main_process(daemon), signal.SIGKILL)
    release.set()
    wait_until(lambda: not any(incoming.iterdir()), "the unfinished files to go")
    assert [each["id"] for each in daemon.call("list_tasks")["tasks"]] == [task.id]


def test_a_full_directory_refuses_new_downloads_and_loses_none(task, pages, engine):
    small = pages.add("kept", headers=attachment("small.txt"))

    def fetch(url):
        task.act("navigate", url=url, settle=False)
        return task.call("downloads", wait=True)

    kept = Path(fetch(small)["path"])
    before = set(kept.parent.rglob("*"))
    filler = kept.with_name("filler")
    try:
        with filler.open("wb") as file:
            file.truncate(256 << 30)  # all of it a hole
        url, hung_up = endless(pages, "more.bin", pause=0.01)
        for address in small, url:
            with refused("LIMIT_EXCEEDED", "256 GiB", str(kept.parent), "Move or remove"):
                fetch(address)
        if engine == "firefox":  # which may go on receiving
            hung_up.set()
        assert hung_up.wait(PATIENCE)
        wait_until(lambda: set(kept.parent.rglob("*")) == before | {filler}, "the refused files to go")
    finally:
        filler.unlink()
    assert kept.read_text() == Path(fetch(small)["path"]).read_text() == "kept"


@pytest.mark.soak
def test_a_directory_of_too_many_files_refuses_new_downloads(new_daemon, engine, pages):
    task = new_daemon(f"[browser]\ntype = {engine}\n").task()
    directory, url = Path(task.call("downloads")["directory"]), pages.add("last", headers=attachment("last.txt"))
    for number in range(99_999):
        (directory / str(number)).touch()
    task.act("navigate", url=url, settle=False)
    assert Path(task.call("downloads", wait=True)["path"]).read_text() == "last"
    task.act("navigate", url=url, settle=False)
    with refused("LIMIT_EXCEEDED", "100000 files"):
        task.call("downloads", wait=True)


def test_stopping_a_download_spares_another_of_its_name(task, pages):
    def halves(release):
        def respond(handler):
            handler.answer(b"a" * 100_000, headers={**attachment("twin.bin"), "Content-Length": 100_001})
            release.wait(PATIENCE)
            handler.wfile.write(b"b")

        return pages.route(respond)

    first, second = threading.Event(), threading.Event()
    filler = Path(task.call("downloads")["directory"]) / "filler"
    try:
        with filler.open("wb") as file:
            file.truncate(256 << 30)
        task.act("navigate", url=halves(first), settle=False)
        with refused("LIMIT_EXCEEDED"):
            task.call("downloads", wait=True)
        filler.unlink()
        task.act("navigate", url=halves(second), settle=False)
        with refused("TIMEOUT"):  # the first is stopped again and again meanwhile
            task.call("downloads", wait=True, timeoutMs=500)
    finally:
        filler.unlink(missing_ok=True)
        first.set()
        second.set()
    assert Path(task.call("downloads", wait=True)["path"]).read_bytes() == b"a" * 100_000 + b"b"
    wait_until(lambda: not list(filler.parent.glob(".incoming/*")), "the refused file to go")
