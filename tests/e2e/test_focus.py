"""A page keeps getting its focus events, whatever the browser around it does."""

import pytest

WITNESS = "<button onfocus='window.focused = true'>Go</button>"


def expect_focus_events(task, pages):
    task.snapshot(pages.add(WITNESS))
    task.act("click", role="button", expectJs="window.focused", timeoutMs=20000)


@pytest.mark.parametrize("key", ["Tab", "Shift+Tab"])
def test_a_tab_past_the_end_of_the_page(task, pages, key):
    task.snapshot(pages.add("<input><input>"))
    task.act("click", ref="e2" if key == "Tab" else "e1")
    task.act("press", key=key)
    expect_focus_events(task, pages)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_tabs_lead_through_a_frame(task, pages, host):
    frame = pages.add("<input aria-label=b><input aria-label=c>", host=host)
    task.snapshot(pages.add(f"<input aria-label=a><iframe src={frame}></iframe><input aria-label=d>"), waitUntil="load")
    task.act("click", role="textbox", name="a")
    for name in "bcd":
        task.act("press", key="Tab")
        assert f'+ textbox "{name}"' in task.act("type", text="x")["diff"]


@pytest.mark.soak
def test_the_first_download_of_a_firefox_profile(new_daemon, pages):
    daemon = new_daemon("[browser]\ntype = firefox\n")
    task = daemon.task()
    task.act("navigate", url=pages.add("x", headers={"Content-Disposition": "attachment; filename=first.txt"}))
    expect_focus_events(task, pages)
    task.close()
    expect_focus_events(daemon.task(), pages)
