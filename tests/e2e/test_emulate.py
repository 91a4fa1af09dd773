"""emulate: each setting holds in all of a task's tabs, popups and frames, and in no other task's."""

import json

import pytest
from harness import refused, wait_until

# The first script of a document writes what it finds into the page.
PROBE = """<script>
const probe = () => ({
    scale: devicePixelRatio, touch: navigator.maxTouchPoints > 0, language: navigator.language,
    dark: matchMedia('(prefers-color-scheme: dark)').matches, number: (1234.5).toLocaleString(),
    still: matchMedia('(prefers-reduced-motion: reduce)').matches,
    zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
});
const first = probe();
parent.postMessage(first, '*');
addEventListener('message', (event) => { if (event.source !== window) window.framed = event.data; });
</script>"""
POSITION = """new Promise((resolve) => navigator.geolocation.getCurrentPosition(
    ({coords}) => resolve([coords.latitude, coords.longitude]), (error) => resolve(error.message)))"""
PERMISSION = "navigator.permissions.query({name: 'geolocation'}).then((status) => status.state)"


@pytest.mark.soak_on_firefox
def test_settings_reach_later_tabs_popups_and_frames_of_one_task(new_task, pages, engine):
    task, other = new_task(), new_task()
    frame = pages.add(f"{PROBE}<button onclick='this.append(`ed`)'>Press</button>", host="localhost")
    url = pages.add(f"{PROBE}<iframe src='{frame}'></iframe><a href='{frame}' target=_blank>Pop</a>")
    other.snapshot(url)
    plain = other.js("probe()")
    settings = {"deviceScaleFactor": 2, "locale": "de-DE", "timezone": "Asia/Tokyo"}
    wanted = {**plain, "scale": 2, "language": "de-DE", "number": "1.234,5", "zone": "Asia/Tokyo"}
    if engine == "chromium":
        settings.update(touch=True, colorScheme="dark", reducedMotion=True)
        wanted.update(touch=True, dark=True, still=True)
    else:
        with refused("UNSUPPORTED", "colorScheme", "Chromium"):
            task.call("emulate", colorScheme="dark")

    assert task.call("emulate", **settings) == {"settings": settings}
    with refused("INVALID_PARAMS", "Europe/Berlin"):
        task.call("emulate", locale="fr", timezone="Mars/Olympus")
    with refused("INVALID_PARAMS", "language tag"):
        task.call("emulate", locale="de_DE.UTF-8")
    assert task.call("emulate") == {"settings": settings}

    task.act("resize", width=500, height=400)
    task.snapshot(url, waitUntil="load")
    assert task.js("[first, innerWidth]") == [wanted, 500]
    # Chromium draws a frame of another site at the screen's own scale.
    assert {**wait_until(lambda: task.js("window.framed")), "scale": 2} == wanted
    task.act("wait", expectText="Press")
    assert "Pressed" in task.act("click", role="button", name="Press", expectText="Pressed")["diff"]
    assert other.js("probe()") == plain

    task.call("new_tab", url=url)
    assert task.js("first") == wanted
    task.call("switch_tab", tabId=task.act("click", role="link", name="Pop")["newTabs"][0]["id"])
    task.act("wait", expectJs="typeof first !== 'undefined'")
    if engine == "chromium":
        assert task.js("first") == wanted
    else:  # which does not hold a popup until it is set up
        task.act("reload")
        assert task.js("first") == wanted

    assert task.call("emulate", reset=True) == {"settings": {}}
    task.act("reload")
    assert task.js("first") == plain


def test_position_permissions_and_offline(new_task, pages):
    task, other = new_task(), new_task()
    url, origin = pages.add("<h1>Here</h1>"), pages.url().rstrip("/")
    with refused("INVALID_PARAMS", "origin"):
        task.call("emulate", permissions="geolocation")
    with refused("INVALID_PARAMS", "longitude"):
        task.call("emulate", latitude=1)
    task.snapshot(url)
    other.snapshot(url)

    done = task.ctl("--json", "emulate", "--latitude", "48.85", "--longitude", "-2.35", "--permissions", "geolocation")
    reply = json.loads(done.stdout)["data"]
    assert (reply["permissions"], reply["shared"]) == ({origin: ["geolocation"]}, ["permissions"])
    task.call("switch_tab", index=0)
    assert task.js(POSITION) == [48.85, -2.35]
    assert other.js(PERMISSION) == "granted"

    reach = "fetch('/status/200', {cache: 'no-store'}).then(() => 'reached', () => 'failed')"
    task.call("emulate", offline=True)
    assert (task.js(reach), task.js("navigator.onLine"), other.js(reach)) == ("failed", False, "reached")
    task.call("emulate", offline=False)
    assert task.js(reach) == "reached"

    task.close()
    wait_until(lambda: other.js(PERMISSION) == "prompt", "the permission to be taken back")
