"""A full disk gives a clear error and destroys nothing. Each test mounts a tmpfs in a namespace of its own."""

import signal
from pathlib import Path

import pytest

from harness import PATIENCE, refused, wait_until
from harness.faults import full
from harness.managed import run
from test_downloads import endless

pytestmark = pytest.mark.managed("root")

NO_SPACE = "LIMIT_EXCEEDED", "Free some space"


@pytest.fixture
def mount(home):
    def mount(path, size):
        path.mkdir(exist_ok=True)
        run("mount", "-t", "tmpfs", "-o", f"size={size},mode=700", "tmpfs", path)
        mounted.append(path)
        return path

    mounted = []
    yield mount
    for path in mounted:
        run("umount", "--lazy", path)


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.soak_on_firefox
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_full_disk_under_a_profile(home, mount, new_daemon, site, browser):
    disk = mount(home.config / "profiles", "200m")
    daemon = new_daemon(f"[browser]\ntype = {browser}\n")
    with full(disk), refused(*NO_SPACE, str(disk), status="not-started"):
        daemon.task()

    site.sign_in(daemon.task(), "ada")
    daemon.call("shutdown")
    stored = contents(disk)
    with full(disk), refused(*NO_SPACE):
        daemon.task()
    assert contents(disk) == stored

    task = daemon.task()
    assert site.visit(task) == ("ada",) * 3
    with full(disk):
        for number in range(3):
            task.js(f"for (let i = 0; i < 20; i++) document.cookie = `c${{i}}={str(number) * 300}; max-age=99`")
            assert site.visit(task) == ("ada",) * 3
        daemon.call("shutdown")
    assert site.visit(daemon.task()) == ("ada",) * 3


@pytest.mark.soak_on_firefox
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_full_disk_under_files_downloads_and_the_runtime_directory(home, mount, new_daemon, pages, browser):
    with full(mount(home.runtime, "1m")):
        daemon = new_daemon(f"[browser]\ntype = {browser}\n")
        config = daemon.call("get_config")
        assert "No space left" in config["httpProblem"]
    downloads = Path(config["downloadDir"])
    downloads.mkdir(parents=True)
    mount(downloads, "4m")

    task = daemon.task()
    file = pages.add(b"x" * 1_000_000, headers={"Content-Disposition": "attachment; filename=data.bin",
                                                "Content-Type": "application/octet-stream"})
    task.snapshot(pages.add(f'<a href="{file}">Get</a>'))
    files = mount(Path(task.call("screenshot")["path"]).parent, "4m")

    def download():
        task.act("click", role="link", name="Get")
        return task.call("downloads", wait=True)

    assert task.call("screenshot")["bytes"] > 0 and download()["bytes"] == 1_000_000
    stored = contents(files), contents(downloads)
    with full(files), full(downloads):
        for method in "screenshot", "pdf":
            with refused(*NO_SPACE, str(files)):
                task.call(method)
        with refused("LIMIT_EXCEEDED", "data.bin", str(downloads)):
            download()
    assert contents(files) == stored[0]
    wait_until(lambda: {path for path in downloads.rglob("*") if path.is_file()} == stored[1].keys(),
               "the unfinished file to go")
    assert contents(downloads) == stored[1]
    assert task.call("screenshot")["bytes"] > 0 and download()["bytes"] == 1_000_000


@pytest.mark.soak_on_firefox
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_download_is_stopped_before_the_disk_is_full(home, mount, new_daemon, pages, browser):
    disk = mount(home.path / "disk", "100m")
    (disk / "earlier").write_bytes(bytes(89 << 20))
    task = new_daemon(f"[browser]\ntype = {browser}\ndownloadDir = {disk}\n").task()
    url, hung_up = endless(pages, "endless.bin", pause=0.03)
    task.act("navigate", url=url, settle=False)
    with refused(*NO_SPACE, "endless.bin"):
        task.call("downloads", wait=True)
    assert task.call("downloads")["downloads"][0]["full"] == "disk" and hung_up.wait(PATIENCE)
    wait_until(lambda: {path.name for path in disk.rglob("*")} == {"earlier", ".incoming"}, "its file to go")


@pytest.mark.soak
def test_copies_for_uploads_neither_fill_the_disk_nor_outlast_a_kill(home, mount, new_daemon, pages):
    def hand_over(size):
        with (home.path / "file").open("w+b") as file:
            file.truncate(size)
            task.act("upload", selector="input", files=[{"name": "given", "fd": 0}], fds=[file.fileno()])

    disk = mount(home.path / "disk", "100m")
    daemon = new_daemon(env={"XDG_CACHE_HOME": disk})
    task = daemon.task()
    task.snapshot(pages.add("<input type=file>"))
    hand_over(5 << 20)
    with refused(*NO_SPACE, status="not-started"):
        hand_over(88 << 20)
    assert len(list(disk.rglob("given"))) == 1
    daemon.restart(signal.SIGKILL)
    assert not list(disk.rglob("given"))
