"""Runs the page cases. Their format is described in tests/pages/cases/README.md."""

import json
from contextlib import ExitStack

import pytest
from harness import ROOT, Refused, wait_until
from harness.task import REF_LINE

FOLDER = ROOT / "tests/pages/cases"
# What a ref means is decided by the daemon, in the same way for both engines.
CASES = [pytest.param(case, id=case["name"], marks=[pytest.mark.soak_on_firefox] * (path.stem == "refs"))
         for path in sorted(FOLDER.glob("*.json")) for case in json.loads(path.read_text())]


def ref_for(text, name, role=None, nth=0):
    refs = [ref for r, n, ref in REF_LINE.findall(text) if role in (None, r) and json.loads(n) == name]
    assert len(refs) > nth, f"no {role} {name!r} #{nth} in:\n{text}"
    return refs[nth]


def check_words(step, text):
    for word in step.get("has", []):
        assert word in text, f"{step}\n{text}"
    for word in step.get("lacks", []):
        assert word not in text, f"{step}\n{text}"


def act(task, step, snapshot):
    params = dict(step["act"])
    for member, key in ("on", "ref"), ("to", "toRef"):
        if member in step:
            params[key] = ref_for(snapshot, **step[member])

    with ExitStack() as stack:
        names = params.pop("paths", None)
        fds = [stack.enter_context(open(FOLDER / name, "rb")).fileno() for name in names or []]
        if names is not None:
            params["files"] = [{"name": name, "fd": i} for i, name in enumerate(names)]
        try:
            reply = task.call("act", fds=fds, **params)
        except Refused as error:
            assert step.get("fails") in (True, error.code) and step.get("status") in (None, error.status), (step, error)
            return error.message
    assert "fails" not in step, (step, reply)
    return json.dumps(reply, ensure_ascii=False)


def check_js(task, step):
    seen = []
    try:
        wait_until(lambda: seen.append(task.js(step["js"])) or seen[-1] == step["equals"])
    except AssertionError:
        pytest.fail(f"{step['js']} is {seen[-1]!r}, not {step['equals']!r}")


@pytest.fixture(scope="module")
def spare(shared):
    """Holds the task of the last case, if that has passed. A new one costs more than most cases do."""
    tasks = []
    yield tasks
    for task in tasks:
        task.close()


@pytest.fixture
def task(shared, spare):
    task = spare.pop() if spare else shared.task()
    yield task
    if task not in spare:
        task.close()


@pytest.mark.parametrize("case", CASES)
def test_case(task, spare, pages, case, engine):
    snapshot = task.snapshot(pages.url(f"cases/{case['name']}.html"))
    for step in case["steps"]:
        if engine in step.get("unsupportedBy", []):
            assert "Chromium" in act(task, {**step, "fails": "UNSUPPORTED"}, snapshot)
            break
        if "act" in step:
            check_words(step, act(task, step, snapshot))
        elif "snapshot" in step:
            snapshot = task.snapshot(**step["snapshot"])
            check_words(step, snapshot)
        else:
            check_js(task, step)
    # Else the pointer would hover over something of the next page.
    task.act("mouse", action="move", x=1279, y=719, settle=False, observe="none")
    spare.append(task)
