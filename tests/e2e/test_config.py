import re

import pytest

from harness import BUILD, ROOT, free_port, refused
from harness.managed import run

CLEAN = """[browser]
type = edge
profile = sandbox
headless = true
sandbox = false
debugPort = 12345
viewport = 800x600
[chromium]
path = ~/my browser
extraArgs = --a "--b=c d"
[policy]
allowHosts = example.com, *.example.org
fileDirs = /srv/my files, /data
"""

UNTIDY = "\ufeff" + f"""[Browser]   ; ours
  TYPE="MSEdge"
  Profile = Sandbox
  Headless = Yes   # no window
\tsandbox: off
debugport =\u00a0'12345'
viewport = 800 X 600
; {'long ' * 400}

[ bundled ]
path = "~/my browser"
extraArgs = "--a '--b=c d'"
[POLICY]
allowHosts = {' ' * 2000} "Example.COM"  *.example.org.
fileDirs = "/srv/my files/" /data""".replace("\n", "\r\n")


def values(daemon):
    return {name: setting["value"] for name, setting in daemon.call("get_config")["settings"].items()}


def test_an_untidy_file_reads_like_a_clean_one(home, new_daemon):
    clean, untidy = values(new_daemon(CLEAN)), values(new_daemon(UNTIDY))
    assert clean.pop("browser.downloadDir") != untidy.pop("browser.downloadDir")
    assert untidy == clean
    assert clean.items() >= {
        "browser.type": "edge", "browser.headless": True, "browser.sandbox": False, "browser.debugPort": 12345,
        "browser.viewport": "800x600", "chromium.path": f"{home.path}/my browser",
    }.items()
    assert clean["chromium.extraArgs"] == ["--a", "--b=c d"]
    assert clean["policy.allowHosts"] == ["example.com", "*.example.org"]
    assert clean["policy.fileDirs"] == ["/srv/my files", "/data"]


def test_arguments_are_split_without_expansion(new_daemon):
    daemon = new_daemon(r"""[edge]
extraArgs = --a=$HOME --b="x ; \"y\" #z" --c=it\'s '--d=\n' --e=`id`* ; a comment""")
    assert values(daemon)["edge.extraArgs"] == ["--a=$HOME", '--b=x ; "y" #z', "--c=it's", r"--d=\n", "--e=`id`*"]


def test_later_layers_win_and_each_value_has_its_origin(home, new_daemon):
    general = home.config / "browseruse.conf"
    general.write_text("[browser]\nheadless = false\nviewport = 1x1\nsandbox = false\n[edge]\nsandbox = true\n")
    daemon = new_daemon("\n[browser]\nheadless = true\nviewport =\ntype = chromium\n")
    config = daemon.call("get_config")
    settings, own = config["settings"], home.config / f"{daemon.port}.conf"

    assert settings["browser.headless"] == {"value": True, "origin": f"{own}:3"}
    assert settings["browser.viewport"] == {"value": "window", "origin": "default"}
    assert settings["chromium.sandbox"] == {"value": False, "origin": f"{general}:4"}
    assert settings["edge.sandbox"] == {"value": True, "origin": f"{general}:6"}
    assert config["files"][-2:] == [str(general), str(own)]
    assert (config["engine"], config["configuredType"]) == ("chromium", "chromium")
    assert config["profileDir"] == f"{home.config}/profiles/chromium-{daemon.port}"
    assert not (home.config / "profiles").exists()


@pytest.mark.managed("root")
def test_the_users_files_win_over_the_systems(home, new_daemon):
    system, port = home.path / "etc/browseruse", free_port()
    system.mkdir(parents=True)
    keys = ["allowHosts", "denyHosts", "insecureHosts"]
    files = [system / "browseruse.conf", system / f"{port}.conf", home.config / "browseruse.conf"]
    for layer, file in enumerate(files):
        file.write_text("[policy]\n" + "".join(f"{key} = layer{layer}\n" for key in keys[layer:]))
    # The mount is the namespace's own.
    run("mount", "-t", "overlay", "overlay", "-o", f"lowerdir={system.parent}:/etc", "/etc")

    found = values(new_daemon(port=port))
    assert [found[f"policy.{key}"] for key in keys] == [["layer0"], ["layer1"], ["layer2"]]


def test_the_shipped_file_shows_every_key_with_its_default(home, new_daemon):
    (home.config / "browseruse.conf").unlink()
    shipped = (ROOT / "conf/browseruse.conf").read_text()
    daemon = new_daemon()
    defaults = values(daemon)
    (home.config / "browseruse.conf").write_text(re.sub(r"(?m)^#", "", shipped))
    assert values(daemon.restart()) == defaults

    manual = (ROOT / "docs/configuration.md").read_text()
    for key in {name.partition(".")[2] for name in defaults}:
        assert f"#{key} =" in shipped and f"`{key}`" in manual, key


@pytest.mark.parametrize("text, words", [
    ("[browser]\nhedless = true", ["hedless", "Did you mean headless?"]),
    ("[brwoser]\ntype = auto", ["brwoser", "Did you mean browser?"]),
    ("[browser]\nfileDirs = /a", ["[policy]"]),
    ("\nheadless = true", ["[browser]"]),
    ("[browser]\nheadless", ["key = value"]),
    ("\n[policy] denyHosts = a.test", ["alone on its line"]),
    ("\n; ours\r[policy]\rdenyHosts = a.test", ["bare CR"]),
    ("[browser]\nheadless = maybe", ["auto, true or false", "maybe"]),
    ("[browser]\ntype = safari", ["safari", "chrome, chromium, edge"]),
    ("[browser]\ndebugPort = 9222", ["9222", "10000", "no password"]),
    ("[edge]\ndebugPort = 9999", ["9999", "10000"]),
    ("[browser]\ndebugPort = 70000", ["65535"]),
    ("[browser]\nviewport = 800", ["1280x720"]),
    ("[browser]\nidleMinutes = nan", ["minutes"]),
    ("[browser]\nprofileDir = here", ["starts with /"]),
    ("[chromium]\nextraArgs = --a='b", ["quote"]),
    ("[chromium]\nextraArgs = --remote-debugging-port=9222", ["debugPort"]),
    ("[chromium]\nextraArgs = --password-store=basic", ["passwordStore"]),
    ("[policy]\ndenyHosts = https://a.test/", ["without scheme"]),
    pytest.param("[policy]\ndenyHosts = " + "a" * 70000 + "\n", ["longer than"], id="long"),
])
def test_a_mistake_is_reported_with_file_and_line(home, text, words):
    file = home.config / "browseruse.conf"
    file.write_text(text)
    done = home.run(BUILD / "browserused", "--port", free_port())
    assert done.returncode == 6
    for word in [f"{file}:2: ", *words]:
        assert word in done.stderr


def test_a_start_cannot_set_policy(shared):
    for name in "sandbox", "debugPort", "path", "extraArgs":
        with refused("INVALID_PARAMS", name):
            shared.call("start", **{name: "x"})
