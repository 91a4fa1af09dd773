"""Tabs and popups, and that each task has only its own."""

import time

import pytest
from harness import refused, wait_until


def listing(task):
    return [(tab["id"], tab["index"], tab["title"], tab["current"]) for tab in task.call("get_browser_state")["tabs"]]


@pytest.mark.soak_on_firefox
def test_ids_stay_and_indexes_count_within_the_task(new_task, pages):
    other, task = new_task(), new_task()
    other.call("new_tab", url=pages.add("<title>Foreign</title>"))
    task.snapshot(pages.add("<title>A</title><button>First</button>"))
    assert task.call("new_tab", url=pages.add("<title>B</title>Second"))["tabId"] == "t2"
    task.call("new_tab", url=pages.add("<title>C</title>"))
    assert listing(task) == [("t1", 0, "A", False), ("t2", 1, "B", False), ("t3", 2, "C", True)]

    with refused("ELEMENT_NOT_FOUND", "another tab"):
        task.act("click", ref="e1")
    task.call("close_tab", tabId="t1")
    assert task.call("switch_tab", index=0)["tabId"] == "t2"
    assert task.call("get_browser_state")["text"] == '"Second"'
    with refused("STALE_ELEMENT"):
        task.act("click", ref="e1")
    with refused("TAB_NOT_FOUND", "t2, t3"):
        task.call("switch_tab", tabId="t1")
    with refused("TAB_NOT_FOUND"):
        other.call("close_tab", tabId="t3")
    assert [title for _, _, title, _ in listing(other)] == ["", "Foreign"]


def test_a_task_outlives_its_last_tab(task, pages):
    assert task.call("close_tab")["tabs"] == []
    with refused("TAB_NOT_FOUND", "new_tab"):
        task.snapshot()
    task.call("new_tab", url=pages.add("Again"))
    assert task.snapshot() == '"Again"'


@pytest.mark.parametrize("markup, params", [
    ('<a href="URL" target="_blank">Open</a>', {}),
    ('<a href="#" onclick="window.open(\'URL\', \'\', \'width=300,height=300\'); return false">Open</a>', {}),
    ('<a href="URL">Open</a>', {"modifiers": ["Control"]}),
    ('<a href="URL">Open</a>', {"button": "middle"}),
], ids=["target", "script", "control", "middle"])
def test_a_popup_belongs_to_the_task_that_opened_it(new_task, pages, markup, params):
    task, other = new_task(), new_task()
    url = pages.add("<button onclick=\"this.after('Pressed')\">Inside</button>", host="localhost")
    opener = pages.add(markup.replace("URL", url))
    task.snapshot(opener)
    reply = task.act("click", ref="e1", **params)
    [tab] = reply["newTabs"]
    assert tab["id"] == "t2" and (tab["url"] == url or reply.get("settled") is False), reply
    assert (reply["url"], reply["changed"], len(listing(other))) == (opener, True, 1)

    task.call("switch_tab", tabId="t2")
    assert task.act("wait", expectText="Inside")["url"] == url
    assert task.act("click", role="button", name="Inside", expectText="Pressed")["diff"] == '+ "Pressed"'
    assert task.call("close_tab")["tabId"] == "t1"


def test_a_popup_can_be_used_as_soon_as_it_is_reported(task, pages):
    slow = pages.route(lambda handler: time.sleep(0.5) or handler.answer(""))
    popup = pages.add(f'<script src="{slow}"></script><button>Inside</button>')
    task.snapshot(pages.add(f'<a href="{popup}" target="_blank">Open</a>'))
    settled = task.act("click", ref="e1").get("settled", True)
    task.call("switch_tab", tabId="t2")
    assert not settled or task.js("document.querySelectorAll('button').length") == 1


def test_a_tab_that_closes_itself_is_not_replaced_unannounced(task, pages):
    popup = pages.add('<button onclick="window.close()">Done</button>')
    task.snapshot(pages.add(f"<button onclick=\"window.open('{popup}')\">Sign in</button>"))
    task.act("click", ref="e1")
    task.call("switch_tab", tabId="t2")
    task.act("wait", expectText="Done")
    assert task.act("click", role="button", name="Done", expectText="never")["closed"] is True
    with refused("TAB_NOT_FOUND", "t2 is closed", "switch_tab"):
        task.snapshot()
    assert listing(task) == [("t1", 0, "", False)]


def test_a_tab_in_the_background_draws_and_has_the_focus(new_task, pages):
    task, front = new_task(), new_task()
    task.snapshot(pages.add("""<body><button onclick="let n = 0;
        const step = () => ++n < 5 ? requestAnimationFrame(step) :
        document.body.append(document.visibilityState + ' ' + document.hasFocus()); step()">Menu</button>"""))
    front.call("switch_tab", index=0)
    task.act("click", ref="e1", expectText="visible true")


def test_listing_works_while_a_page_is_stuck(task, pages):
    task.snapshot(pages.add("<title>Stuck</title>"))
    hang = pages.route(lambda handler: handler.server.stopping.wait())
    task.js(f"location.href = '{hang}'; 0")
    wait_until(lambda: pages.asked_for(hang))
    assert [tab["title"] for tab in task.call("new_tab")["tabs"]] == ["Stuck", ""]
    assert len(task.call("close_tab", tabId="t1")["tabs"]) == 1
