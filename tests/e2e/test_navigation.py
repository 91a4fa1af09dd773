"""Navigation, its failures, and what an action reports beside the page."""

from contextlib import suppress
from pathlib import Path

import pytest
from harness import Refused, free_port, refused, wait_until


def test_navigate_returns_the_new_page_and_its_status(task, pages):
    url = pages.add("<title>First</title><h1>One</h1><button>Go</button>")
    reply = task.act("navigate", url=pages.url(f"redirect?to={url}"))
    assert (reply["url"], reply["title"], reply["status"], reply["changed"]) == (url, "First", 200, True)
    assert reply["diff"] == 'heading "One" level=1\nbutton "Go" [e1]'


@pytest.mark.parametrize("status, body", [(404, "<h1>Not here</h1>"), (500, "")])
def test_an_http_error_is_a_status_and_no_failure(task, pages, status, body):
    assert task.act("navigate", url=pages.add(body, status=status))["status"] == status


def test_an_answer_without_content_leaves_the_page(task, pages):
    url = pages.add("<button>Stay</button>")
    task.snapshot(url)
    for status in 204, 205:
        reply = task.act("navigate", url=pages.add("", status=status))
        assert (reply["url"], reply["status"], reply["changed"]) == (url, status, False)


def test_a_failed_navigation_gives_the_browsers_reason(task, pages):
    dead = f"http://127.0.0.1:{free_port()}/"
    with refused("NETWORK_ERROR", dead, status="completed") as caught:
        task.act("navigate", url=dead)
    assert any(reason in caught.value.message.upper() for reason in ("CONNECTION_REFUSED", "CONNECTIONFAILURE"))

    task.snapshot(pages.add(f'<a href="{dead}">Dead</a>'))
    with refused("NETWORK_ERROR", dead, status="completed"):
        task.act("click", role="link", name="Dead")
    assert "Alive" in task.snapshot(pages.add("Alive"))


def test_a_server_that_never_answers_does_not_cost_the_tab(task, pages):
    task.snapshot(pages.add("Before"))
    with refused("TIMEOUT", "the server to answer", status="unknown"):
        task.act("navigate", url=pages.url("hang"), timeoutMs=2000)
    assert task.snapshot() == '"Before"'


@pytest.mark.soak_on_firefox
def test_a_page_that_never_finishes_loading_is_read_as_it_is(task, pages):
    url = pages.add('<h1>Early</h1><img src="/hang" alt="Late">')
    reply = task.act("navigate", url=url)
    assert "Early" in reply["diff"] and reply["settled"] is False
    assert "Early" in task.act("navigate", url=url + "?2", waitUntil="domcontentloaded")["diff"]
    with refused("TIMEOUT", "the page to load"):
        task.act("navigate", url=url + "?3", waitUntil="load", timeoutMs=3000)


@pytest.mark.parametrize("wait_until_", [None, "networkidle"])
def test_what_a_new_page_fetches_is_waited_for(task, pages, wait_until_):
    url = pages.add("<body><script>fetch('/slow?ms=300&body=Fetched').then(r => r.text())"
                    ".then(text => document.body.append(text))</script>")
    assert "Fetched" in task.act("navigate", url=url, waitUntil=wait_until_)["diff"]


def test_back_forward_and_reload(task, pages):
    inner = pages.add("<button onclick=\"this.textContent = 'Pressed'\">Framed</button>", host="localhost")
    first = pages.add(f'<h1>First</h1><iframe src="{inner}"></iframe><iframe srcdoc="<a href=#>Near</a>"></iframe>')
    second = pages.add("<h1>Second</h1>")
    task.snapshot(first, waitUntil="load")
    task.act("wait", expectText="Framed")
    old = task.ref("button", "Framed")
    task.snapshot(second)
    with refused("ACTION_FAILED", "history", status="not-started"):
        task.act("forward")

    reply = task.act("back", expectText="Framed")
    assert reply["url"] == first and "Near" in reply["diff"]
    with refused("STALE_ELEMENT"):
        task.act("click", ref=old)
    assert "Pressed" in task.act("click", ref=task.ref("button", "Framed"))["diff"]

    assert task.act("forward")["diff"] == 'heading "Second" level=1'
    before = len(pages.seen(second.split("/", 3)[3]))
    assert task.act("reload")["navigated"] is True
    assert len(pages.seen(second.split("/", 3)[3])) == before + 1


def test_navigation_within_a_document_keeps_its_refs(task, pages):
    url = pages.add("<button onclick=\"this.after('Done')\">Go</button>")
    task.snapshot(url)
    ref = task.ref("button", "Go")
    assert task.act("navigate", url=url + "#part")["url"] == url + "#part"
    assert task.act("back")["url"] == url
    assert task.act("click", ref=ref)["diff"] == '+ "Done"'


def test_frames_without_an_address_are_read(task, pages):
    text = task.snapshot(pages.add("""<iframe srcdoc="<button>Inline</button>"></iframe>
        <iframe sandbox srcdoc="<button>Sandboxed</button>"></iframe><iframe id="w"></iframe><iframe id="e"></iframe>
        <script>w.contentDocument.write('<button onclick="top.hit = event.isTrusted">Written</button>');
        w.contentDocument.close()</script>"""))
    assert all(f'button "{name}"' in text for name in ("Inline", "Sandboxed", "Written")), text
    task.act("click", role="button", name="Written")
    assert task.js("hit") is True
    assert task.act("click", role="button", name="Sandboxed")["changed"] is False


@pytest.mark.soak_on_firefox
def test_a_frame_that_loops_for_ever_is_marked(new_task, pages):
    task = new_task()
    spinner = pages.add("<button>Inner</button><script>onmessage = () => { const end = Date.now() + 60000;"
                        "for (;;) { for (const pause = Date.now() + 4000; Date.now() < pause;);"
                        "const ask = new XMLHttpRequest(); ask.open('GET', '/released', false); ask.send();"
                        "if (ask.status === 200 || Date.now() > end) break } }</script>", host="localhost")
    url = pages.add(f'<iframe title="Stuck" src="{spinner}"></iframe><button>Outer</button>')
    assert "Inner" in task.snapshot(url, waitUntil="load")
    pages.route(lambda handler: handler.server.stopping.wait(0.2) or handler.answer(status=404), "/released")
    task.js("frames[0].postMessage(1, '*')")
    try:
        # Firefox answers calls during the request, so the frame is stuck only most of the time.
        wait_until(lambda: task.snapshot() == 'iframe "Stuck" unresponsive\nbutton "Outer" [e1]', "the mark")
        assert task.act("click", ref="e1")["target"] == 'button "Outer" [e1]'
    finally:
        pages.add("", "/released")
    wait_until(lambda: "Inner" in task.snapshot())


def test_page_errors_of_the_action_are_reported(task, pages):
    task.snapshot(pages.add("<script>earlier()</script><button onclick=\"throw new Error('boom')\">Break</button>"))
    errors = task.act("click", role="button", name="Break")["errors"]
    assert len(errors) == 1 and "boom" in errors[0]


def test_downloads_get_their_own_names_and_overwrite_nothing(task, pages):
    name = f"report{free_port()}"
    file = pages.add("figures", headers={"Content-Disposition": f'attachment; filename="{name}.csv"'})
    task.snapshot(pages.add(f'<a href="{file}">Get</a> <a href="{file}" target="_blank">Apart</a>'
                            f'<a href="data:text/plain,figures" download="../../{name}.txt">Made</a>'))
    paths = []
    for step in ({"kind": "click", "role": "link", "name": "Get"}, {"kind": "navigate", "url": file},
                 {"kind": "click", "role": "link", "name": "Apart"}, {"kind": "click", "role": "link", "name": "Made"}):
        downloads = task.call("act", **step).get("downloads", [])
        while not downloads or downloads[0]["state"] == "running":  # on a busy machine
            downloads = wait_until(lambda: task.call("snapshot").get("downloads"))
        assert [download["state"] for download in downloads] == ["completed"]
        paths.append(Path(downloads[0]["path"]))

    assert [path.name for path in paths[:3]] == [f"{name}.csv", f"{name} (1).csv", f"{name} (2).csv"]
    assert {(path.parent, path.read_text(), path.stat().st_mode & 0o777) for path in paths} == {
        (paths[0].parent, "figures", 0o600)}


def test_a_response_that_the_page_never_reads_is_not_waited_out(task, pages):
    api = pages.add("ignored", headers={"Cache-Control": "no-store"})
    task.snapshot(pages.add(f"<button onclick=\"fetch('{api}').then(r => this.after(r.status))\">Send</button>"))
    reply = task.act("click", ref="e1")
    assert reply["diff"] == '+ "200"' and "settled" not in reply


def test_an_earlier_download_does_not_pass_for_the_outcome_of_a_navigation(task, pages):
    task.snapshot(pages.add("<a href='data:text/plain,x' download=earlier.txt>Get</a>"))
    task.js("document.links[0].click()")
    task.call("downloads", wait=True)
    with refused("NETWORK_ERROR"):
        task.act("navigate", url=f"http://127.0.0.1:{free_port()}/", settle=False)


def test_only_a_reload_sends_a_form_again(task, pages):
    def sent():
        return [request.body for request in pages.asked_for(receipt)]

    receipt = pages.add("<button onclick='location.reload()'>Again</button>", headers={"Cache-Control": "no-store"})
    task.snapshot(pages.add(f"<form method=post action={receipt}><button name=pay value=1>Pay</button></form>"))
    task.act("click", role="button", name="Pay")
    assert task.act("reload")["status"] == 200 and sent() == [b"pay=1"] * 2
    task.act("click", role="button", name="Again")
    wait_until(lambda: len(sent()) == 3)

    task.act("navigate", url=pages.add("Elsewhere"))
    with suppress(Refused):  # it may not be stored, so the browser may have only an error page for it
        task.act("back")
    assert sent() == [b"pay=1"] * 3
