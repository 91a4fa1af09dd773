"""The viewer and handoff. The person is a second browser, which opens the viewer and uses its mouse and keys."""

import json
import re
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import Daemon, Home, background, refused, wait_until

pytestmark = pytest.mark.soak_on_firefox

PASSWORD = "Tr0ub4dor &é+"
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"

CORNER = """(() => {
    if (picture.hidden || !picture.complete) return null;
    const context = new OffscreenCanvas(8, 8).getContext('2d');
    context.drawImage(picture, 0, 0);
    return [...context.getImageData(4, 4, 1, 1).data].slice(0, 3).map((level) => Math.round(level / 255)).join('');
})()"""


class Person:
    def __init__(self, browser, task):
        self.browser = browser
        browser.act("navigate", url=task.daemon.call("view", task=task.id)["url"], settle=False)
        self.sees("You are watching")

    def sees(self, text):
        self.browser.act("wait", expectText=text, observe="none")

    def awaits(self, expression):
        wait_until(lambda: self.browser.js(expression), expression)

    def sees_colour(self, rgb):
        wait_until(lambda: self.browser.js(CORNER) == rgb, f"the picture to be {rgb}")

    def presses(self, name):
        self.browser.act("wait", expectText=name, observe="none")
        self.browser.act("click", role="button", name=name, settle=False)

    def chooses(self, task):
        self.browser.act("click", selector=f"#tasks [data-id={json.dumps(task.id)}] button", settle=False)

    def takes_over(self):
        self.presses("Take over")
        self.awaits("!keyboard.disabled && !picture.hidden")

    def points(self, kind, spot, **params):
        """At a spot of the tab, given as fractions of its width and height."""
        x, y, width, height = self.browser.js("""(() => {
            const box = picture.getBoundingClientRect(), ratio = picture.naturalWidth / picture.naturalHeight;
            const width = Math.min(box.width, box.height * ratio), height = width / ratio;
            return [box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width, height];
        })()""")
        self.browser.act(kind, x=x + spot[0] * width, y=y + spot[1] * height, settle=False, **params)

    def goes_to(self, url):
        self.browser.act("fill", role="textbox", name="Address", text=url, settle=False)
        self.hits("Enter")

    def types(self, text):
        self.browser.act("type", text=text, settle=False)

    def hits(self, *keys):
        for key in keys:
            self.browser.act("press", key=key, settle=False)


def spot_of(task, element):
    return task.js(f"""(({{x, y, width, height}}) => [(x + width / 2) / innerWidth, (y + height / 2) / innerHeight])
                       (document.getElementById('{element}').getBoundingClientRect())""")


@pytest.fixture(scope="module")
def second():
    with ExitStack() as stack:
        home = Home()
        stack.callback(home.remove)
        daemon = Daemon(home, "[browser]\ntype = chromium\n")
        stack.callback(daemon.stop)
        yield daemon.start()


@pytest.fixture
def browser(second):
    """The person's."""
    task = second.task(profile="sandbox")
    yield task
    task.close()


def test_a_task_blocked_at_a_sign_in_goes_on_after_a_person_signs_in(task, pages, browser):
    task.act("resize", width=700, height=900)
    task.act("navigate", url=pages.url("sign-in.html"))
    email, submit = spot_of(task, "email"), spot_of(task, "submit")
    steps = background(task.call, "batch", timeoutMs=80000, steps=[
        {"method": "handoff", "params": {"message": MARKUP, "expectText": "Welcome"}},
        {"method": "snapshot"},
    ])

    person = Person(browser, task)
    person.sees(MARKUP)
    person.takes_over()
    person.points("click", email)
    person.types("wrong")
    person.hits("Control+a", "Backspace")
    person.types("名@example.org")
    person.hits("Tab")
    person.types(PASSWORD)
    assert not steps.done()
    person.points("click", submit)

    handoff, snapshot = (step["data"] for step in steps.result()["steps"])
    assert handoff["outcome"] == "expected"
    assert "Welcome, 名@example.org" in snapshot["text"]
    person.sees("You are watching")
    person.awaits("/navigate.*handoff.*snapshot/s.test(steps.innerText)")
    assert "Tr0ub4dor" not in task.daemon.log + browser.js("document.body.innerText")


def is_asleep(daemon):
    def wakings():
        return re.search(r"^voluntary_ctxt_switches.*", Path(f"/proc/{daemon.process.pid}/status").read_text(), re.M)[0]

    before = wakings()
    time.sleep(0.5)
    return wakings() == before


def test_the_picture_is_live_and_made_only_for_a_spectator(new_task, pages, browser):
    task, other = new_task(), new_task(MARKUP)
    task.act("navigate", url=pages.add("<body bgcolor=red><marquee style='margin: 5em'>Never at rest</marquee>"))
    other.act("navigate", url=pages.add(f"<title>{MARKUP}</title><body bgcolor=yellow>"))

    person = Person(browser, task)
    person.sees_colour("100")
    task.js("document.body.bgColor = 'lime'")
    person.sees_colour("010")
    task.call("new_tab", url=pages.add("<body bgcolor=blue>"))
    person.sees_colour("001")
    task.act("navigate", url=pages.add("<body bgcolor=aqua>", host="localhost"))
    person.sees_colour("011")

    person.chooses(other)
    person.sees_colour("110")
    person.awaits(f"tabs.innerText === {json.dumps(MARKUP)}")
    assert browser.js("document.querySelectorAll('img[src=x]').length") == 0
    person.chooses(task)
    person.sees_colour("011")
    browser.act("click", selector="#tabs button:first-child", settle=False)
    person.sees_colour("010")

    browser.act("navigate", url="about:blank")
    wait_until(lambda: is_asleep(task.daemon), "the pictures to stop")


def test_the_agent_waits_while_a_person_has_the_task(task, pages, browser):
    task.act("navigate", url=pages.add("""<body style='height: 500vh'>
        <button id=ask style='position: fixed; inset: 30%' onclick='document.title = prompt("Your code?")'>Ask</button>
        <iframe id=frame style='position: fixed; top: 0'
                src='{}'></iframe>""".format(pages.add(
            "<textarea style='position: fixed; inset: 0' oninput='fetch(`/typed/${value}`)'></textarea>",
            host="localhost"))))
    ask, frame = spot_of(task, "ask"), spot_of(task, "frame")
    person = Person(browser, task)
    endless = background(task.act, "wait", expectText="never", timeoutMs=80000)
    person.awaits("document.getElementById('task-state').innerText === 'Working'")
    person.takes_over()
    with refused("CANCELLED", "taken over"):
        endless.result()
    with refused("TIMEOUT", "hand back", status="not-started"):
        task.act("click", selector="#ask", timeoutMs=200)
    assert not task.call("cancel")["cancelled"]

    waiting = background(task.js, "[document.title, scrollY > 0]", timeoutMs=80000)
    person.points("click", frame)
    person.types(str(task.daemon.port))
    wait_until(lambda: pages.seen(f"/typed/{task.daemon.port}"), "the keys to reach the frame")
    person.points("mouse", (0.9, 0.9), action="wheel", deltaY=200)
    person.points("click", ask)
    person.sees("Your code?")
    person.types("4711\n")
    person.awaits("tabs.innerText === '4711'")
    person.goes_to(f"file://{task.daemon.log_path}")
    person.sees("fileDirs")
    assert not waiting.done()
    person.hits("Shift+Escape", "Enter")
    assert waiting.result() == ["4711", True]

    person.takes_over()
    browser.act("navigate", url="about:blank")
    assert task.js("document.title") == "4711"


def test_a_second_viewer_takes_the_task_and_pastes(task, pages, browser, second):
    task.act("navigate", url=pages.add("<body bgcolor=red><textarea id=note oninput='document.title = value; "
                                       "document.body.bgColor = `lime`' style='margin: 5em'></textarea>"))
    note, text = spot_of(task, "note"), "名 pasted\n<b>twice</b>"
    other_browser = second.task(profile="sandbox")
    first, other = Person(browser, task), Person(other_browser, task)
    first.takes_over()
    other.takes_over()
    first.awaits("keyboard.disabled")

    other_browser.js(f"""addEventListener('copy', (event) => {{
        event.clipboardData.setData('text/plain', {json.dumps(text)});
        event.preventDefault();
    }})""")
    other_browser.act("press", role="textbox", name="Address", key="Control+a", settle=False)
    other.hits("Control+c")
    other.points("click", note)
    other.hits("Control+v")
    for person in first, other:
        person.sees_colour("010")

    browser.act("navigate", url="about:blank")
    with refused("TIMEOUT", "hand back"):
        task.js("0", timeoutMs=200)
    other_browser.close()
    assert task.js("note.value") == text


def test_a_handoff_ends_as_the_person_says(task, pages, browser):
    task.act("navigate", url=pages.add("<title>Code</title>Enter the code"))
    assert task.call("handoff", message="Help", expectText="the code")["outcome"] == "expected"
    with refused("TIMEOUT", "view", status="not-started"):
        task.call("handoff", message="Help", timeoutMs=100)
    with refused("INVALID_PARAMS"):
        task.call("handoff", message="Help", expectSelector="<")
    with refused("LIMIT_EXCEEDED", "2000"):
        task.call("handoff", message="x" * 2001)

    person = Person(browser, task)
    plea = background(task.call, "handoff", message="First")
    person.presses("Decline")
    with refused("CANCELLED", "declined"):
        plea.result()

    person.takes_over()
    plea = background(task.call, "handoff", message="Second", expectText="never")
    person.sees("Second")
    person.presses("Done")
    assert plea.result()["outcome"] == "done" and plea.result()["title"] == "Code"

    plea = background(task.call, "handoff", message="Third")
    person.sees("Third")
    person.takes_over()
    task.close()
    with refused("CANCELLED", "closed"):
        plea.result()
    person.awaits(f"!tasks.querySelector('[data-id={task.id}]')")


def test_a_person_moves_between_pages_and_popups(task, pages, browser):
    popup = pages.add("<body bgcolor=blue style='height: 100vh' onclick='opener.name = `visited`; window.close()'>")
    start = pages.add(f"<body bgcolor=red style='height: 100vh' onclick='window.open(`{popup}`)'>")
    task.act("navigate", url=start)
    person = Person(browser, task)
    person.takes_over()
    person.goes_to(pages.add("<body bgcolor=lime>"))
    person.sees_colour("010")
    browser.act("click", role="button", name="Back", settle=False)
    for colour in "100", "001":
        person.sees_colour(colour)
        person.points("click", (0.5, 0.5))
    person.sees_colour("100")
    person.presses("Hand back")
    assert task.js("[location.href, name]") == [start, "visited"]


def test_the_viewer_masks_a_password_in_the_address(task, pages, browser):
    landing = pages.add("In")
    task.act("navigate", url=f"{landing}?password=Zq7")
    Person(browser, task).awaits(f"address.value == '{landing}?password=***'")
    assert "Zq7" not in browser.js("document.documentElement.outerHTML")


def test_a_link_works_once_and_holds_no_token(second, browser, tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text(f'#!/bin/sh\necho "$@" >{tmp_path}/opened\n')
    opener.chmod(0o700)
    link = second.ctl("view", env={"DISPLAY": ":none", "PATH": tmp_path}).stdout.strip()
    file = Path(wait_until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text().strip()))
    assert link in file.read_text() and file.stat().st_mode & 0o777 == 0o600
    assert "ssh -L" in second.ctl("view").stderr
    assert "TASK_NOT_FOUND" in second.ctl("view", "nobody", status=1).stderr

    browser.act("navigate", url=link, expectText="You are watching", observe="none")
    assert browser.js("location.hash") == ""
    browser.act("reload", expectText="You are watching", observe="none")
    browser.call("new_tab", url=link)
    browser.act("wait", expectText="works once")
    token = second.call("get_token")["token"]
    assert token not in link + second.log and link.partition("#")[2] not in second.log


def test_without_http_nobody_is_asked(new_daemon):
    daemon = new_daemon("[http]\nenabled = false\n")
    assert "HTTP" in daemon.ctl("view", status=1).stderr
    with refused("UNSUPPORTED", "HTTP"):
        daemon.task().call("handoff", message="Help")
