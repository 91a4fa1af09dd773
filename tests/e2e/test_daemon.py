"""The process: its arguments, its lock and socket, and how it stops."""

import signal
import stat

import pytest

from harness import BUILD, Daemon, background, refused, wait_until


@pytest.mark.parametrize("args", ["--port 0", "--port 65536", "--port 1x", "--port 010", "--port", "--nope", "10049"])
def test_wrong_arguments(home, args):
    done = home.run(BUILD / "browserused", *args.split())
    assert done.returncode == 2 and ("--help" in done.stderr or "1 to 65535" in done.stderr)


def test_a_second_daemon_leaves_the_first_alone(daemon, home):
    second = home.run(BUILD / "browserused", "--port", daemon.port)
    assert second.returncode == 1 and "already running" in second.stderr
    daemon.ctl("list-tasks")


def test_a_dead_socket_is_recovered(daemon):
    daemon.stop(signal.SIGKILL)
    assert daemon.socket.exists()
    daemon.ctl("list-tasks", status=3)
    daemon.start().ctl("list-tasks")


def test_the_runtime_files_are_private(daemon, home):
    paths = list(home.runtime.rglob("*"))
    assert daemon.socket in paths
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_runtime_directory_that_others_can_write_is_refused(home):
    (home.runtime / "browseruse").mkdir()
    (home.runtime / "browseruse").chmod(0o777)
    done = home.run(BUILD / "browserused")
    assert done.returncode == 1 and "only this user" in done.stderr


def test_a_path_too_long_for_a_socket_is_explained(home):
    done = home.run(BUILD / "browserused", env={"XDG_RUNTIME_DIR": home.runtime / ("x" * 100)})
    assert done.returncode == 1 and "too long" in done.stderr


@pytest.mark.managed
def test_without_a_runtime_directory_the_sessions_is_found(home):
    daemon = Daemon(home, env={"XDG_RUNTIME_DIR": "/run/user/65534"})
    daemon.launch()
    wait_until(daemon.is_ready)
    daemon.ctl("list-tasks", env={"XDG_RUNTIME_DIR": None})
    daemon.stop()


@pytest.mark.managed("root")
def test_without_a_session_a_private_directory_serves_the_same_user_only(home):
    def as_nobody(*command):
        return home.run("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", *command, env=env)

    env = {"XDG_RUNTIME_DIR": None, "TMPDIR": home.path}
    home.run("chown", "-R", "nobody", home.path)
    daemon = background(as_nobody, BUILD / "browserused")
    wait_until(lambda: as_nobody(BUILD / "browserusectl", "list-tasks").returncode == 0, "the daemon")

    # Root gets past the directory's mode, but not past the daemon.
    call = ["busctl", f"--address=unix:path={home.path}/browseruse-65534/10049/bus", "introspect", "a.b", "/"]
    assert as_nobody(*call).returncode == 0
    assert home.run(*call).returncode != 0
    home.run("kill", *home.processes())
    assert "Refused another user" in daemon.result().stderr


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_answers_the_pending_calls(daemon, pages, how):
    task = daemon.task()
    pending = background(task.act, "navigate", url=pages.url(f"hang?{how.name}"))
    wait_until(lambda: pages.seen(f"{how.name}"))
    daemon.stop(how)
    with refused("CANCELLED"):
        pending.result()
    assert not daemon.socket.exists()
