"""The same order form in React and in Vue. What counts is the application's state, not the DOM."""

from functools import partial

import pytest
from harness import refused
from harness.task import find_ref

pytestmark = pytest.mark.soak_on_firefox


@pytest.fixture(params=["react", "vue"])
def ref(request, task, pages):
    """Finds refs in the first snapshot of the form."""
    return partial(find_ref, task.snapshot(pages.url(f"{request.param}.html")))


def submit(task, ref):
    assert 'status "Thank you"' in task.act("click", ref=ref("button", "Send"))["diff"]
    return task.js("submitted")


def test_every_kind_of_field(task, ref):
    task.act("fill", ref=ref("textbox", "Notes"), text="Ring twice\n切换 😀")
    task.act("check", ref=ref("checkbox", "Gift"))
    task.act("check", ref=ref("radio", "Fast"))
    task.act("select", ref=ref("combobox", "Country"), values=["Peru"])
    task.act("fill", ref=ref("textbox", "Day"), text="2031-02-28")
    expected = {"notes": "Ring twice\n切换 😀", "gift": True, "speed": "Fast", "country": "pe", "day": "2031-02-28"}
    assert submit(task, ref).items() >= expected.items()


def test_each_keystroke_renders_the_form_again(task, ref):
    task.act("fill", ref=ref("textbox", "Name"), text="Ada")
    assert "To be sent to Ada L" in task.act("type", ref=ref("textbox", "Name"), text=" L")["diff"]
    task.act("check", ref=ref("checkbox", "Gift"))
    assert submit(task, ref).items() >= {"name": "Ada L", "gift": True}.items()


def test_refs_move_with_keyed_rows(task, ref):
    task.act("click", ref=ref("button", "Remove from keyed", 0))
    task.act("fill", ref=ref("spinbutton", "keyed count", 1), text="7")
    with refused("STALE_ELEMENT", status="not-started"):
        task.act("click", ref=ref("button", "Remove from keyed", 0))
    assert submit(task, ref)["keyed"] == [{"name": "Bread", "count": 7}, {"name": "Cheese", "count": 1}]


def test_refs_refuse_rows_that_were_reused_by_index(task, ref):
    task.act("click", ref=ref("button", "Remove from indexed", 0))
    with refused("STALE_ELEMENT", status="not-started"):
        task.act("click", ref=ref("button", "Remove from indexed", 0))
    with refused("STALE_ELEMENT", status="not-started"):
        task.act("fill", ref=ref("spinbutton", "indexed count", 1), text="9")
    task.act("fill", ref=task.ref("spinbutton", "indexed count", 0), text="7")
    assert submit(task, ref)["indexed"] == [{"name": "Bread", "count": 7}, {"name": "Cheese", "count": 1}]
