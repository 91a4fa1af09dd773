"""Tests marked `managed` run once more, in a copy of the tree that another user can read, under with-user-manager.
Those marked managed("machine") run as root under with-machine instead."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from .daemon import QUIET_INI
from .support import BUILD, PATIENCE, ROOT

INSIDE = "UNDER_USER_MANAGER" in os.environ
HERE = Path(__file__).parent


def products():
    """What `make` has built for installing."""
    return [BUILD / "browserused", BUILD / "browserusectl", *BUILD.glob("share/*")]


def become_root():
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    probe = "unshare --mount --pid --cgroup --net --fork true && test -w \"$(findmnt -nt cgroup2 -o TARGET | head -1)\""
    if subprocess.run(" ".join([*sudo, "sh"]), input=probe, shell=True, text=True, capture_output=True).returncode:
        pytest.skip("needs root or sudo without a password, namespaces, and a writable cgroup2 tree")
    return sudo


def rerun(test, user="nobody"):
    sudo = become_root()
    wrapper = [HERE / "with-machine"] if user == "machine" else [HERE / "with-user-manager", user]
    with tempfile.TemporaryDirectory(prefix="bu-tree-") as directory:
        tree = Path(directory)
        shutil.copytree(ROOT, tree, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "build", "node_modules"))
        (tree / "build/share").mkdir(parents=True)
        for product in products() + list(BUILD.glob("*.deb")):
            shutil.copy(product, tree / "build" / product.relative_to(BUILD))
        subprocess.run(["chmod", "-R", "a+rX", tree], check=True)
        done = subprocess.run([*sudo, *wrapper, "env", "UNDER_USER_MANAGER=1", sys.executable, "-B", "-m",
                               "pytest", "-q", "--tb=short", "-m", "", test],
                              cwd=tree / "tests/e2e", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, timeout=4 * PATIENCE)
    if done.returncode or "1 passed" not in done.stdout:
        pytest.fail(done.stdout, pytrace=False)


def run(*command, status=0, patience=PATIENCE):
    """Runs a program in the test's own environment, and returns all its output."""
    done = subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=patience)
    assert status is None or done.returncode == status, done.stdout
    return done.stdout


def service_processes():
    return [line for line in run("ps", "-e", "-o", "stat=,comm=").splitlines()
            if re.search("chrom|browserused", line) and not line.startswith("Z")]


def make(*arguments):
    """Runs make on the programs as they are."""
    return run("make", "-C", ROOT, f"BUILD={BUILD}", *(f"--old-file={path}" for path in products()), *arguments)


def install_user():
    assert INSIDE
    config = Path.home() / ".config/browseruse"
    config.mkdir(parents=True)
    (config / "browseruse.conf").write_text(QUIET_INI)
    make("install-user")
    os.environ["PATH"] = f"{Path.home()}/.local/bin:{os.environ['PATH']}"
