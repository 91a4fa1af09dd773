"""What make demo and make test do first, on a machine that consists of a few scripts."""

import shutil

import pytest

from harness import ROOT

LIST = """# comment

build  here     command  absent dirname
build  absent1  command  absent
test   absent2  file     /absent
lint   absent3  library  absent
"""


@pytest.fixture
def install(home):
    def install(*groups, **commands):
        for name, body in commands.items():
            script = home.path / name.replace("_", "-")
            script.write_text(f"#!/bin/sh\n{body}\n")
            script.chmod(0o755)
        return home.run(home.path / "install-packages", *groups, env={"PATH": home.path})

    shutil.copy(ROOT / "packaging/install-packages", home.path)
    (home.path / "packages").write_text(LIST)
    for name in "dirname", "env":
        (home.path / name).symlink_to(shutil.which(name))
    return install


@pytest.mark.parametrize("uid, sudo", [(0, 0), (1000, 2)])
def test_only_the_missing_are_installed(install, uid, sudo):
    done = install("build", "test", id=f"echo {uid}", sudo='echo sudo; "$@"', apt_get='echo "apt-get $*"')
    lines = done.stdout.splitlines()
    assert lines[0] == "Installing the missing packages: absent1 absent2"
    assert lines[-1].startswith("apt-get install") and lines[-1].endswith("recommends absent1 absent2")
    assert (done.returncode, lines.count("sudo")) == (0, sudo)


def test_without_apt_they_are_named(install):
    done = install("lint")
    assert done.returncode == 1 and done.stderr.endswith(": absent3\n")
