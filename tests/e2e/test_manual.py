"""The man pages, completions and desktop entry, as installed, in the programs that read them."""

import re

import pytest

from harness import BUILD, ROOT
from harness.managed import make, run

# Each prints the words that its shell offers at the end of each line that it is given.
BASH = r'''
source /usr/share/bash-completion/bash_completion
__load_completion browserusectl
for COMP_LINE; do
    read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
    [[ $COMP_LINE == *' ' ]] && COMP_WORDS+=('')
    COMP_POINT=${#COMP_LINE} COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMPREPLY=()
    _browserusectl browserusectl 2>/dev/null
    echo "${COMPREPLY[*]}"
done
'''
FISH = r'''
for line in $argv
    echo (complete -C $line | string replace -r '^--[^=]*=|\t.*' '')
end
'''
# zsh completes only at a terminal.
ZSH = r'''
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'fpath+=($XDG_DATA_HOME/zsh/site-functions); autoload compinit; compinit -uD; bindkey -e
    compadd() { local -a found; builtin compadd -O found "$@"; (( ${@[(I)-[OAD]]} )) || offered+=($found) }
    offer() { local -a offered; _main_complete; print -r -- "<""<$offered>>" }
    zle -C offer complete-word offer; bindkey "^I" offer; print "at"" last"'
zpty -r shell output '*at last*'
for line; do
    zpty -wn shell $'\C-u'"$line"$'\t'
    zpty -r shell output '*<<*>>*'
    print -r -- ${${output##*<<}%%>>*}
done
'''
SHELLS = {"bash": ["bash", "-c", BASH, "-"], "zsh": ["zsh", "-fc", ZSH, "-"], "fish": ["fish", "-c", FISH]}


@pytest.fixture(scope="module")
def share(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    make("install", f"PREFIX={prefix}")
    return prefix / "share"


def terms(*command):
    """The first word of each row of a program's --help."""
    return set(re.findall(r"(?m)^  (?!browserusectl)([-\w\[\]]+)", run(*command, "--help")))


@pytest.mark.parametrize("shell", SHELLS)
def test_completions(shell, share, home):
    cases = {
        "": {term for term in terms(BUILD / "browserusectl") if not term.startswith("-")},
        "snap": {"snapshot"},
        "--port 10050 --json snap": {"snapshot"},
        "--id click snap": {"snapshot"},
        "--port ": set(),
        "--sys": {"--system"},
        "help get-conf": {"get-config"},
        "profile ": {"clone", "delete"},
        "profile clone --source-u": {"--source-user-data-dir"},
        "act click e1 --no-set": {"--no-settle"},
        "click --js": {"--json"},
        "click --button ": {"left", "middle", "right"},
        "click --button=mi": {"middle"},
        "click --button left --butt": {"--button"},
        "get_config --timeo": {"--timeout-ms"},
        "dialog ": {"accept", "dismiss"},
        "dialog accept ": set(),
        "fill e1 -- --sub": set(),
        "screenshot -o LIC": {"LICENSE"},
        "upload e1 LIC": {"LICENSE"},
    }
    done = home.run("env", "-C", ROOT, *SHELLS[shell], *(f"browserusectl {line}" for line in cases),
                    env={"XDG_DATA_HOME": share, "XDG_DATA_DIRS": share, "PATH": f"{share.parent}/bin:/usr/bin:/bin"})
    assert dict(zip(cases, (set(line.split()) for line in done.stdout.splitlines()))) == cases, done.stderr


def test_the_man_pages_are_complete(share):
    def page(name):
        text = run("env", "LC_ALL=C.UTF-8", "MANWIDTH=80", "man", "--warnings", "-M", share / "man", name)
        assert not re.search(r"troff:|warning:|@[A-Z]+@", text) and f"{share}/doc" in "".join(text.split())
        return text

    def missing(words, text):
        assert words
        return [word for word in words if not re.search(rf"(?m)^ +{re.escape(word)}(\W|$)", text)]

    ctl = BUILD / "browserusectl"
    assert missing(terms(ctl) | terms(ctl, "click") | terms(ctl, "screenshot"), page("browserusectl")) == []
    assert missing(terms(BUILD / "browserused"), page("browserused")) == []
    keys = re.findall(r'KEY\((?:"\w+", )?"(\w+)"', (ROOT / "daemon/config/keys.c").read_text())
    assert missing(keys, page("browseruse.conf")) == []


def test_the_desktop_entry_is_valid(share):
    entry = share / "applications/browseruse.desktop"
    assert run("desktop-file-validate", entry) == ""
    icon = re.search("Icon=(.*)", entry.read_text())[1]
    assert (share / f"icons/hicolor/scalable/apps/{icon}.svg").is_file()
