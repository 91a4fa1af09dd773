"""SIGKILL of the daemon leaves no browser, and nothing in the way of the next start."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from harness import background, wait_until
from harness.faults import hang, holder

soak = [pytest.mark.soak, pytest.mark.alone]


def case(engine, *traits, marks=soak):
    return pytest.param(engine, traits, marks=marks, id="-".join([engine, *traits]))


CASES = [
    case("chromium", "port", "wrapper", "stopped", marks=()),
    case("chromium", "login", "wrapper", marks=()),
    case("firefox", "wrapper", "hung"),
    case("chromium", "port", "window"), case("chromium", "window", "stopped"), case("chromium", "wrapper"),
    case("chromium", "hung"), case("chromium", "login"), case("chromium", "login", "hung"),
    case("chromium", "unguarded"), case("chromium", "login", "wrapper", "unguarded"),
    case("firefox"), case("firefox", "window"), case("firefox", "wrapper"), case("firefox", "stopped"),
    case("firefox", "login"), case("firefox", "login", "wrapper", "stopped"), case("firefox", "wrapper", "unguarded"),
]


def write_wrapper(home, engine):
    """One that stays the browser's parent, and passes no signal on."""
    path = home.path / "wrapper"
    path.write_text(f'#!/bin/sh\n{shutil.which(engine) or shutil.which(engine + "-esr")} "$@"\nexit\n')
    path.chmod(0o755)
    return path


def warden(home):
    return next(pid for pid in home.processes() if Path(f"/proc/{pid}/comm").read_text() == "browser-warden\n")


@pytest.mark.parametrize("browser, traits", CASES)
def test_the_browser_follows_its_daemon(request, home, new_daemon, site, display, browser, traits):
    daemon = new_daemon(f"""[browser]
type = {browser}
headless = {"window" not in traits}
debugPort = {"auto" if "port" in traits else "off"}
[{browser}]
path = {write_wrapper(home, browser) if "wrapper" in traits else ""}
""", {"DISPLAY": display})
    if "login" in traits:
        background(daemon.call, "login", url=f"{site.url}?as=ada")
        wait_until(lambda: ("ada",) * 3 in site.visits, "the sign-in")
    else:
        site.sign_in(daemon.task(), "ada")

    pid = holder(daemon.call("get_config")["profileDir"])
    if "stopped" in traits:
        os.killpg(os.getpgid(pid), signal.SIGSTOP)
    if "hung" in traits:
        hang(pid)
    if "unguarded" in traits:
        os.kill(warden(home), signal.SIGKILL)
    daemon.stop(signal.SIGKILL)
    # Only the soak has the machine to itself.
    wait_until(lambda: not home.processes(), "the browser to end", *[5] * bool(request.node.get_closest_marker("soak")))

    visitor = site.visit(daemon.start().task())
    if not {"hung", "unguarded"} & {*traits} and not (browser == "firefox" and "login" in traits):
        assert visitor == ("ada",) * 3
