"""Compares snapshots with Chromium's own accessibility tree of the same tab.

FIDELITY_STEP=N widens the sample of the manuals to every Nth page.
"""

import json
import os
import re
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from unicodedata import normalize
from urllib.request import urlopen

import pytest
import websocket
from harness import PATIENCE, Daemon, Home, free_port

PYTHON, GIT = "share/doc/python3.11/html", "share/doc/git-doc"
PAGES = [
    "controls.html", "react.html", "vue.html", "blog.html",
    *(f"{PYTHON}/{name}.html" for name in (
        "index", "search", "py-modindex", "genindex-Q", "library/json", "library/string", "tutorial/introduction",
        "reference/lexical_analysis", "howto/logging", "c-api/list")),
    *(f"{GIT}/{name}.html" for name in ("git", "git-rebase", "gittutorial", "howto-index", "technical/bundle-uri")),
]
if step := os.environ.get("FIDELITY_STEP"):
    PAGES = [str(path.relative_to("/usr")) for manual in (PYTHON, GIT)
             for path in sorted(Path("/usr", manual).rglob("*.html"))[::int(step)]]

CONTROLS = set("""button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio scrollbar
    searchbox slider spinbutton switch tab textbox treeitem doc-backlink doc-biblioref doc-glossref
    doc-noteref""".split())
# Chromium's names for what ARIA has no role for. Their parts are the browser's own, and no part of the page.
NATIVE = {"Date": "textbox", "DateTime": "textbox", "InputTime": "textbox", "ColorWell": "textbox",
          "Video": "video", "Audio": "audio"}
ALIASES = {"DisclosureTriangle": "button", "DisclosureTriangleGrouped": "button", **NATIVE}

STRING = r'"(?:[^"\\]|\\.)*"'
NAMED_LINE = re.compile(rf"^ *([a-z-]+) ({STRING})", re.M)


@pytest.fixture(scope="module")
def inspected():
    """A task, and a function that gives the accessibility tree of its tab."""
    port = free_port()

    def tree(url):
        with urlopen(f"http://127.0.0.1:{port}/json", timeout=PATIENCE) as reply:
            tab, = (tab for tab in json.load(reply) if tab["url"] == url)
        with closing(websocket.create_connection(tab["webSocketDebuggerUrl"], PATIENCE, suppress_origin=True,
                                                 skip_utf8_validation=True)) as socket:
            socket.send(json.dumps({"id": 1, "method": "Accessibility.getFullAXTree"}))
            return json.loads(socket.recv())["result"]["nodes"]

    with ExitStack() as stack:
        home = Home()
        stack.callback(home.remove)
        daemon = Daemon(home, f"[browser]\ntype = chromium\ndebugPort = {port}\n")
        stack.callback(daemon.stop)
        yield daemon.start().task(), tree


def roles_and_names(nodes):
    """A heading inside a control is only that control's name."""
    by_id = {node["nodeId"]: node for node in nodes}
    pending = [(nodes[0], False)]
    while pending:
        node, in_control = pending.pop()
        role = node["role"]["value"]
        if not node["ignored"] and not (in_control and role == "heading"):
            yield ALIASES.get(role, role), " ".join(node.get("name", {}).get("value", "").split())
        if role not in NATIVE and role != "ListMarker":
            pending += ((by_id[child], in_control or role in CONTROLS)
                        for child in node.get("childIds", []) if child in by_id)


def unspaced(text):
    return "".join(normalize("NFKC", text).split())


@pytest.mark.parametrize("page", PAGES)
def test_snapshot_agrees_with_the_browser(inspected, pages, page):
    task, tree = inspected
    url = pages.url(page)
    text = task.snapshot(url, waitUntil="load", maxChars=0)
    theirs = Counter(roles_and_names(tree(url)))
    ours = Counter((role, json.loads(name)) for role, name in NAMED_LINE.findall(text))

    compared = Counter({key: n for key, n in theirs.items() if key[0] in CONTROLS or key[0] == "heading" and key[1]})
    assert compared, "the page did not load"
    missing = compared - ours
    invented = Counter({key: n for key, n in (ours - theirs).items() if key[0] in CONTROLS})
    # Where the browser has no name at all, ours may have one.
    for role, name in list(invented.elements()):
        if missing[role, ""] > 0:
            missing -= Counter([(role, "")])
            invented -= Counter([(role, name)])

    shown = unspaced("".join(json.loads(string) for string in re.findall(STRING, text)))
    lost = [name for (role, name), n in theirs.items()
            if role == "StaticText" and name.strip("•◦■ ") and shown.count(unspaced(name)) < n]
    assert not (missing or invented or lost), f"missing: {list(missing)}\ninvented: {list(invented)}\nlost: {lost}"
