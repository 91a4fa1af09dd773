import json
import os
import socket
import subprocess

import pytest

from harness import Task, refused, wait_until
from harness.browsers import browser_pid, fake_profile, plain_chromium

NOBODY = (None, None, None)


def contents(directory):
    return {str(path.relative_to(directory)): (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in [directory, *directory.rglob("*")]}


def test_a_clone_is_signed_in_and_a_sandbox_task_beside_it_is_not(home, daemon, site):
    source = home.path / ".config/chromium"
    site.sign_in_plainly(home, source, "ada", "--profile-directory=Profile 2")
    before = contents(source)

    clone = daemon.call("clone_profile", name="work", sourceUserDataDir=str(source), sourceProfileDirectory="Profile 2")
    receipt = daemon.call("start", "mine", profile="work")
    assert (receipt["profileSeenBefore"], receipt["previousBrowser"]) == (True, "chromium")
    assert receipt["browser"]["profileDir"] == clone["userDataDir"]
    assert site.visit(Task(daemon, "mine"))[::2] == ("ada", "ada")

    receipt = daemon.call("start", "private", profile="sandbox")
    assert not receipt["profileSeenBefore"] and "no logins" in receipt["profileNote"]
    assert site.visit(Task(daemon, "private")) == NOBODY
    site.sign_in(Task(daemon, "private"), "passerby")
    assert site.visit(daemon.task(profile="sandbox")) == NOBODY
    assert site.visit(Task(daemon, "mine"))[::2] == ("ada", "ada")

    daemon.call("shutdown")
    assert contents(source) == before
    assert [path for path, (_, data) in contents(home.path).items() if data and b"passerby" in data] == []


def test_the_configured_profile_is_the_default(home, new_daemon, site):
    daemon = new_daemon("[browser]\nprofile = sandbox\n")
    site.sign_in(daemon.task(profile="default"), "ada")
    assert site.visit(daemon.task()) == NOBODY


def test_each_person_in_a_data_directory_has_their_own_logins(home, daemon, site):
    directory = home.path / "data"
    for person, user in ("Default", "ada"), ("Profile 2", "bob"):
        site.sign_in_plainly(home, directory, user, f"--profile-directory={person}")
    for person, user in ("Default", "ada"), ("Profile 2", "bob"):
        task = daemon.task(userDataDir=str(directory), profileDirectory=person)
        assert site.visit(task)[::2] == (user, user)
        with refused("BROWSER_CONFLICT"):
            daemon.task(userDataDir=str(directory), profileDirectory=({"Default", "Profile 2"} - {person}).pop())
        task.close(closeBrowser=True)


def test_a_bad_choice_of_profile_has_no_fallback(home, daemon):
    own, other = fake_profile(home.path / ".config/google-chrome"), fake_profile(home.path / "other")
    (home.config / "profiles/named/work").mkdir(parents=True)
    (home.path / "link").symlink_to(own)
    for code, words, wish in [
        ("PROFILE_NOT_FOUND", ["Did you mean work?", "named/wrok."], {"profile": "wrok"}),
        ("INVALID_PARAMS", ["slash"], {"profile": "../named/work"}),
        ("INVALID_PARAMS", ["only one"], {"profile": "work", "userDataDir": str(other)}),
        ("INVALID_PARAMS", ["userDataDir"], {"profileDirectory": "Default"}),
        ("INVALID_PARAMS", ["absolute"], {"userDataDir": "other"}),
        ("PROFILE_NOT_FOUND", ["missing"], {"userDataDir": f"{home.path}/missing"}),
        ("INVALID_PARAMS", ["neither empty"], {"userDataDir": str(home.path)}),
        ("INVALID_PARAMS", [f"Give {other} as"], {"userDataDir": f"{other}/Default"}),
        ("PROFILE_NOT_FOUND", ["Valid: Default"], {"userDataDir": str(other), "profileDirectory": "../link/Default"}),
        ("POLICY_DENIED", ["clone_profile", '"user"'], {"userDataDir": str(own)}),
        ("POLICY_DENIED", ["Google Chrome"], {"userDataDir": "~/link/"}),
    ]:
        with refused(code, *words):
            daemon.task(**wish)
    assert daemon.call("list_tasks") == {"tasks": [], "browser": None}


def test_a_profile_that_another_instance_holds_is_in_use(home, new_daemon):
    (home.config / "profiles/named/work").mkdir(parents=True)
    holder, other = new_daemon(), new_daemon()
    task = holder.task(profile="work")
    profile, = other.call("list_profiles")["profiles"]
    assert profile["inUse"] and f"port {holder.port}" in profile["holder"]

    for method, params in [("start", {"profile": "work"}), ("delete_profile", {"name": "work"}),
                           ("clone_profile", {"name": "copy", "sourceUserDataDir": profile["userDataDir"]})]:
        with refused("PROFILE_IN_USE", f"port {holder.port}", f"--port {holder.port} close --close-browser"):
            other.call(method, **params)
    task.close(closeBrowser=True)
    assert other.task(profile="work").js("1") == 1


def test_a_profile_that_a_plain_browser_holds_is_in_use(home, daemon):
    directory = home.path / "data"
    with plain_chromium(home, directory, "about:blank"):
        wait_until((directory / "SingletonLock").is_symlink)
        with refused("PROFILE_IN_USE", f"process {browser_pid(directory)}"):
            daemon.task(userDataDir=str(directory))
        with refused("PROFILE_IN_USE", f"process {browser_pid(directory)}"):
            daemon.call("clone_profile", name="copy", sourceUserDataDir=str(directory))


def test_only_a_dead_holders_lock_is_cleared(home, daemon):
    directory = fake_profile(home.path / "data")
    lock = directory / "SingletonLock"
    lock.symlink_to("elsewhere-1")
    with refused("PROFILE_IN_USE", "host elsewhere"):
        daemon.task(userDataDir=str(directory))

    with subprocess.Popen(["true"]) as dead:
        pass
    # The second number belongs to a process that is younger than the lock.
    for pid, made in (dead.pid, None), (os.getpid(), (0, 0)):
        lock.unlink(missing_ok=True)
        lock.symlink_to(f"{socket.gethostname()}-{pid}")
        os.utime(lock, made, follow_symlinks=False)
        daemon.task(userDataDir=str(directory)).close(closeBrowser=True)


@pytest.fixture
def source(home):
    return fake_profile(home.path / ".config/microsoft-edge", [("Default", "Home"), ("Profile 1", "工作")])


def test_a_clone_takes_no_links_and_no_caches(home, daemon, source):
    person = source / "Profile 1"
    for name in "Cache/data", "Code Cache/js/data", "Local Storage/leveldb/1.log", "Extensions/x/Cache/code.js":
        (person / name).parent.mkdir(parents=True)
        (person / name).write_text(name)
    (home.path / "secret").write_text("secret")
    (person / "file-link").symlink_to(home.path / "secret")
    (person / "Local Storage/directory-link").symlink_to(home.path)
    os.mkfifo(person / "pipe")

    done = daemon.ctl("--json", "profile", "clone", "我的 work")
    clone, target = json.loads(done.stdout)["data"], home.config / "profiles/named/我的 work"
    assert clone.items() >= {"browser": "edge", "sourceProfileDirectory": "Profile 1", "linksSkipped": 2}.items()
    assert "Copied 3 files" in done.stderr
    assert {str(path.relative_to(target)) for path in target.rglob("*") if not path.is_dir()} == {
        "browseruse.json", "Local State", "Default/Preferences", "Default/Local Storage/leveldb/1.log",
        "Default/Extensions/x/Cache/code.js",
    }
    assert (target / "Default/Local Storage/leveldb/1.log").read_text() == "Local Storage/leveldb/1.log"
    assert {path.stat().st_mode & 0o777 for path in [target, *target.rglob("*")]} == {0o700, 0o600}
    with refused("BROWSER_CONFLICT", "belongs to edge"):
        daemon.task(profile="我的 work", browser="chromium")


def test_a_clone_overwrites_nothing(home, new_daemon, source):
    daemon = new_daemon()
    daemon.call("clone_profile", name="work")
    (source / "Linked").symlink_to("Default")
    for word, params in [("exists already", {"name": "work"}), ("meaning", {"name": "user"}), ("dot", {"name": ".."}),
                         ("link", {"name": "new", "sourceProfileDirectory": "Linked"})]:
        with refused("INVALID_PARAMS", word):
            daemon.call("clone_profile", **params)
    with refused("INVALID_PARAMS", "overlap"):
        new_daemon(f"[browser]\nprofilesDir = {source}/Default/inside\n").call("clone_profile", name="new")
    assert not (source / "Default/inside").exists()


def test_a_clone_that_fails_leaves_nothing(home, daemon, source):
    named = home.config / "profiles/named"
    (named / ".draft-killed/Default").mkdir(parents=True)
    with (source / "Profile 1/huge").open("w") as file:
        file.truncate(1 << 30)
    for number in range(2000):
        (source / f"Profile 1/{number}").write_text("x")
    with refused("TIMEOUT", "copied"):
        daemon.call("clone_profile", name="work", timeoutMs=1)
    assert [*named.iterdir()] == []


def test_profiles_are_listed_cloned_and_deleted_from_the_command_line(home, daemon, source):
    daemon.task(browser="chromium")
    daemon.ctl("profile", "clone", "work", ".config/microsoft-edge", "Default", cwd=home.path)
    listed = json.loads(daemon.ctl("profiles", "--json").stdout)["data"]["profiles"]
    assert [(p["kind"], p["name"], p["displayName"], p["browser"], p["inUse"]) for p in listed] == [
        ("managed", f"chromium-{daemon.port}", f"chromium-{daemon.port}", "chromium", True),
        ("named", "work", "work", "edge", False),
        ("installed", "Default", "Home", "edge", False),
        ("installed", "Profile 1", "工作", "edge", False),
    ]

    named, before = home.config / "profiles/named", contents(source)
    (named / "work/link").symlink_to(source)
    (named / "alias").symlink_to(source)
    for name in "work", "alias":
        daemon.ctl("profile", "delete", name)
    assert [*named.iterdir()] == [] and contents(source) == before
    assert "PROFILE_NOT_FOUND" in daemon.ctl("profile", "delete", "work", status=1).stderr
    assert "INVALID_PARAMS" in daemon.ctl("profile", "delete", "..", status=1).stderr
