import base64
import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import background, refused, wait_until
from harness.browsers import plain_chromium

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)

DECODE = """(async () => {
    const bitmap = await createImageBitmap(await (await fetch('data:;base64,%s')).blob());
    const pen = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
    pen.drawImage(bitmap, 0, 0);
    return [[bitmap.width, bitmap.height], ...%s.map(([x, y]) => [...pen.getImageData(x, y, 1, 1).data].slice(0, 3))];
})()"""


def look(task, path, *points):
    """A picture's size, then its colour at each point."""
    data = base64.b64encode(Path(path).read_bytes()).decode()
    return [tuple(each) for each in task.js(DECODE % (data, json.dumps(points)))]


def block(name, colour, x, y, tag="div"):
    return (f"<{tag} id={name} aria-label={name} style='position: absolute; left: {x}px; top: {y}px; width: 100px;"
            f" height: 50px; border: 0; background: {colour}'></{tag}>")


def test_screenshots_show_the_part_that_was_asked_for(new_task, pages):
    task, in_front = new_task(), new_task()
    frame = pages.add(block("inner", "#00f", 20, 30), host="localhost")
    task.snapshot(pages.add(f"""<!doctype html><body style='margin: 0; height: 3000px'>
        {block("near", "#f00", 10, 10)}{block("far", "#0f0", 200, 2500)}<p id=unseen hidden></p>
        <iframe src={frame} style='position: absolute; left: 300px; top: 100px; border: 5px solid'></iframe>"""),
                  waitUntil="load")
    in_front.snapshot(pages.add("<body style='background: black'>"))

    def shot(*points, **params):
        return look(task, task.call("screenshot", **params)["path"], *points)

    assert shot((50, 30), (500, 500)) == [(1280, 720), RED, WHITE]
    both = [background(each.call, "screenshot") for each in (task, in_front)]
    assert [look(task, each.result()["path"], (50, 30))[1] for each in both] == [RED, (0, 0, 0)]
    size, near, far = shot((50, 30), (250, 2520), fullPage=True)
    assert (size[1], near, far) == (3000, RED, GREEN)
    assert shot((1, 1), (98, 48), selector="#inner") == [(100, 50), BLUE, BLUE]
    assert shot((0, 0), (15, 15), clip={"x": 0, "y": 0, "width": 40, "height": 30}) == [(40, 30), WHITE, RED]
    assert shot((1, 1), (98, 48), selector="#far") == [(100, 50), GREEN, GREEN]
    assert shot((5, 5), fullPage=True, clip={"x": 10, "y": 10, "width": 20, "height": 20}) == [(20, 20), RED]

    with refused("ELEMENT_HIDDEN"):
        shot(selector="#unseen")
    with refused("INVALID_PARAMS", "clip must have"):
        shot(clip={"x": 1})
    with refused("INVALID_PARAMS", "outside"):
        shot(clip={"x": 5000, "y": 0, "width": 9, "height": 9})

    task.js("document.body.style.height = '50000px'")
    tall = task.call("screenshot", fullPage=True, clip={"x": 0, "y": 0, "width": 20, "height": 50000})
    assert tall["truncated"] and look(task, tall["path"]) == [(20, 16384)]


def test_labels_mark_the_picture_and_leave_the_page_alone(task, pages):
    frame = pages.add(block("Inner", "#fff", 20, 30, "button"), host="localhost")
    task.snapshot(pages.add(f"""<!doctype html>{block("Top", "#fff", 50, 50, "button")}
        {block("Covered", "#fff", 50, 200, "button")}{block("Below", "#fff", 50, 2000, "button")}
        <div style='position: fixed; left: 0; top: 180px; width: 200px; height: 100px; background: #fff'></div>
        <iframe src={frame} style='position: absolute; left: 300px; top: 100px; border: 0'></iframe>"""),
                  waitUntil="load")
    task.js("changes = 0; new MutationObserver(() => changes++).observe(document, "
            "{subtree: true, childList: true, attributes: true})")

    reply = task.call("screenshot", labels=True)
    assert reply["text"].splitlines() == [f'button "{name}" [{task.ref("button", name)}]' for name in ("Top", "Inner")]
    edges = (100, 100), (370, 180)
    assert WHITE not in look(task, reply["path"], *edges)
    assert look(task, task.call("screenshot")["path"], *edges)[1:] == [WHITE, WHITE]
    assert task.js("changes") == 0

    whole = task.call("screenshot", labels=True, fullPage=True, format="jpeg")
    assert "Below" in whole["text"] and Path(whole["path"]).read_bytes().startswith(b"\xff\xd8")


def test_files_go_to_a_capped_directory_or_where_the_client_says(task, pages, tmp_path):
    task.snapshot(pages.add("<h1>Hello</h1>"))
    first = Path(task.call("screenshot")["path"])
    assert (first.stat().st_mode & 0o777, first.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    old = first.with_name("19990101-old.png")
    with old.open("w") as file:
        file.truncate(256 << 20)
    task.call("screenshot")
    assert first.exists() and not old.exists()

    before, mine = set(first.parent.iterdir()), tmp_path / "mine.jpg"
    assert f"path: {mine}" in task.ctl("screenshot", "-o", mine).stdout
    picture = mine.read_bytes()
    assert picture.startswith(b"\xff\xd8") and picture.endswith(b"\xff\xd9") and set(first.parent.iterdir()) == before
    task.ctl("screenshot", "#missing", "-o", mine, status=1)
    assert mine.read_bytes() == picture
    assert "Cannot write" in task.ctl("screenshot", "-o", tmp_path / "no/such.png", status=1).stderr
    with refused("INVALID_PARAMS", "regular file"):
        task.call("screenshot", fd=0)


def test_a_pdf_has_the_paper_margins_and_background(task, pages, tmp_path):
    task.snapshot(pages.add("""<!doctype html><body style='margin: 0'>
        <div style='background: #f00; height: 200px; break-after: page'>First</div>Second"""))
    path = tmp_path / "page.pdf"

    def printed(*options):
        task.ctl("pdf", "-o", path, *options)
        words = subprocess.check_output(["pdftotext", "-bbox", path, "-"], text=True)
        sheets = re.findall(r'<page width="([\d.]+)" height="([\d.]+)"', words)
        left = re.search(r'xMin="([\d.]+)".*>First<', words)[1]
        pixels = subprocess.check_output(["pdftoppm", "-r", "20", "-l", "1", path])
        millimetres = [round(float(points) / 72 * 25.4) for points in (*sheets[0], left)]
        return len(sheets), millimetres, bytes(RED) * 9 in pixels

    assert printed() == (2, [210, 297, 10], False)
    assert printed("--paper", "letter", "--landscape", "--margin", "30", "--background") == (2, [279, 216, 30], True)


def test_the_size_in_the_reply_is_that_of_the_picture_beside_scroll_bars(task, pages):
    for size in "height: 3000px", "width: 3000px; height: 10px":
        task.snapshot(pages.add(f"<!doctype html><body style='margin: 0; {size}'>"))
        for params in {}, {"fullPage": True}, {"clip": {"x": 1000, "y": 500, "width": 280, "height": 220}}:
            reply = task.call("screenshot", **params)
            assert look(task, reply["path"]) == [(reply["width"], reply["height"])], (size, params)


def prints_in_vain(task, pages):
    task.snapshot(pages.add("<button onclick=\"print(); this.after('Done')\">Print</button>"))
    assert task.act("click", ref="e1")["diff"] == '+ "Done"'
    assert Path(task.call("pdf")["path"]).read_bytes().startswith(b"%PDF")


def test_a_page_that_prints_itself_goes_on_and_makes_a_pdf(task, pages):
    prints_in_vain(task, pages)


def test_so_does_one_in_a_window_and_its_profile_can_print_afterwards(home, new_daemon, display, pages):
    daemon, done = new_daemon("[browser]\ntype = chromium\n", env={"DISPLAY": display}), pages.add("")
    task = daemon.task(headless=False)
    prints_in_vain(task, pages)
    task.close(closeBrowser=True)

    url = pages.add(f"<script>onbeforeprint = () => fetch('{done}'); onload = () => print()</script>")
    [profile] = (home.config / "profiles").iterdir()
    with plain_chromium(home, profile, url, env={"DISPLAY": display}) as by_hand:
        wait_until(lambda: pages.asked_for(done), "the print dialog")
        by_hand.kill()


@pytest.mark.parametrize("prints", [True, False])
def test_printing_is_left_as_its_owner_had_it_even_by_a_daemon_that_was_killed(home, new_daemon, display, prints):
    preferences = home.config / "profiles/named/own/Default/Preferences"
    preferences.parent.mkdir(parents=True)
    preferences.write_text(json.dumps({"printing": {"enabled": prints}}))
    daemon = new_daemon("[browser]\ntype = chromium\n", env={"DISPLAY": display})
    daemon.task(profile="own", headless=False)
    daemon.stop(signal.SIGKILL)
    wait_until(lambda: not home.processes(), "Chromium to follow the daemon")

    daemon.start().task(profile="own", headless=True).close(closeBrowser=True)
    assert json.loads(preferences.read_text())["printing"]["enabled"] is prints
