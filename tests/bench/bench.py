"""Runs browseruse and its peers on the same Chromium and pages, checks that each did the work, and prints medians."""

import argparse
import mimetypes
import sys
import traceback
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean, median

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))

import drivers  # noqa: E402
import own_terms  # noqa: E402
from harness import Home, Pages, wait_until  # noqa: E402

DOCS = Path("/usr/share/doc/python3.11/html")
ACTED_ON = {"form": "bench/form.html", "application": "bench/app.html"}
DOCUMENTS = {"2,500 elements": "library/json.html", "17,000 elements": "library/stdtypes.html",
             "35,000 elements": "genindex-all.html"}
KEYS = "The quick brown fox jumps over a lazy do"


def serve_docs(pages):
    for path in [*DOCS.glob("_static/*"), *(DOCS / name for name in DOCUMENTS.values())]:
        if path.is_file():
            kind = mimetypes.guess_type(path)[0] or "text/plain"
            pages.add(path.read_bytes(), f"/doc/{path.relative_to(DOCS)}", headers={"Content-Type": kind})


def time_readings(driver, read, url, rounds):
    """The page changes before each one, so that no cache can answer."""
    driver.open(url)
    driver.js("(document.querySelector('h1').prepend(''), true)")
    for i in range(rounds + 1):
        driver.js(f"(document.querySelector('h1').firstChild.data = 'Round{i}x ', true)")
        ms, text = read()
        assert f"Round{i}x" in text, driver.name
        if i > 0:
            yield ms, len(text.encode()) / 1000


def time_actions(driver, url, rounds):
    driver.open(url)
    snapshot = driver.snapshot()[1]
    button, field = driver.ref(snapshot, "button", "Add"), driver.ref(snapshot, "textbox", "Name")

    def settled_click(i):
        before = driver.js("clicks")
        ms, text = driver.settled_click(button)
        assert f"Parcel number {before + 1}" in text, text
        return ms

    def click(i):
        before = driver.js("clicks")
        ms = driver.click(button)[0]
        assert driver.js("clicks") == before + 1
        return ms

    def type_keys(i):
        driver.js("(field.value = '', keys = 0, true)")
        ms = driver.type(field, KEYS)[0]
        assert driver.js("[field.value, keys >= 40]") == [KEYS, True]
        return ms

    def fill(i):
        ms = driver.fill(field, f"Value {i}")[0]
        assert driver.js("field.value") == f"Value {i}"
        return ms

    def make_file(make, name, signature):
        path = driver.home.path / name
        ms = make(str(path))[0]
        assert path.read_bytes().startswith(signature)
        path.unlink()
        return ms

    def screenshot(i):
        return make_file(driver.screenshot, "shot.png", b"\x89PNG")

    def pdf(i):
        return make_file(driver.pdf, "page.pdf", b"%PDF")

    for row, method, action in (("Click that settles", "settled_click", settled_click), ("Click", "click", click),
                                ("40 keystrokes", "type", type_keys), ("Fill", "fill", fill),
                                ("Screenshot", "screenshot", screenshot), ("PDF", "pdf", pdf)):
        if getattr(driver, method, None):
            yield row, [action(i) for i in range(rounds + 1)][1:]


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


def stop(driver):
    driver.stop()
    wait_until(lambda: not driver.home.processes(), f"{driver.name} to end")


def measure(driver, pages, rounds, wanted):
    """Yields (row, samples). The first start, which makes a profile, is not counted."""
    first = pages.url(ACTED_ON["form"])
    starts = []
    for _ in range(rounds // 2 + 1 if "start" in wanted else 0):
        starts.append(driver.start(first)[0])
        assert driver.js("document.readyState + document.title") == "completeDelivery"
        stop(driver)
    if starts:
        yield "Cold start, ms", starts[1:]

    driver.start(first)
    for name, path in ACTED_ON.items() if "act" in wanted else ():
        for row, samples in time_actions(driver, pages.url(path), rounds):
            yield f"{row}, {name}, ms", samples
    for name, path in {**ACTED_ON, **{name: f"doc/{path}" for name, path in DOCUMENTS.items()}}.items():
        n = max(3, rounds // 4) if name in DOCUMENTS and type(driver) in drivers.PEERS else rounds
        for part in "snapshot", "read":
            if part in wanted and getattr(driver, part, None):
                times, sizes = zip(*time_readings(driver, getattr(driver, part), pages.url(path), n))
                yield f"{part.title()}, {name}, ms", times
                yield f"{part.title()}, {name}, kB", sizes
    yield "Peak memory, MB", [peak_megabytes(driver.pid())]
    stop(driver)


def add_means(table):
    for unit in "ms", "kB":
        rows = [cells for row, cells in table.items() if row in [f"Snapshot, {name}, {unit}" for name in DOCUMENTS]]
        for name in set.intersection(*map(set, rows)) if rows else ():
            table[f"Snapshot, mean of the documents, {unit}"][name] = geometric_mean(cells[name] for cells in rows)


def ratio(cells, ours, peers):
    best = min((cells[peer.name] for peer in peers if peer.name in cells), default=None)
    return f"{best / cells[ours.name]:.1f}" if best and ours.name in cells else ""


def print_table(table, names):
    servers = [peer for peer in drivers.PEERS if issubclass(peer, drivers.McpServer)]
    print("| Work |", " | ".join(names), "| Best peer ÷ browseruse | Best MCP peer ÷ browseruse MCP |")
    print("|---|" + "--:|" * (len(names) + 2))
    for row, cells in sorted(table.items(), key=lambda item: (item[0].split(",")[0], item[0][-2:])):
        figures = (f"{cells[name]:,.{int(cells[name] < 100)}f}" if name in cells else "" for name in names)
        print(f"| {row} |", " | ".join(figures), f"| {ratio(cells, drivers.Browseruse, drivers.PEERS)}",
              f"| {ratio(cells, drivers.BrowseruseMcp, servers)} |")


def main():
    everyone = {driver.name: driver for driver in drivers.OURS + drivers.PEERS}
    parts = ["start", "act", "snapshot", "read", "own"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", nargs="+", choices=everyone, default=list(everyone))
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()

    table, failed = defaultdict(dict), []
    with Pages() as pages:
        serve_docs(pages)
        for name in args.tools if args.parts != ["own"] else ():
            print(f"Running {name}", file=sys.stderr)
            home = Home()
            try:
                for row, samples in measure(everyone[name](home), pages, args.rounds, args.parts):
                    table[row][name] = median(samples)
            except AssertionError:
                traceback.print_exc()  # the other tools still get their turn
                failed.append(name)
            finally:
                with suppress(AssertionError):
                    home.remove(patience=2)
        if table:
            add_means(table)
            print_table(table, args.tools)
        if "own" in args.parts:
            own_terms.report(pages, pages.url("doc/" + DOCUMENTS["35,000 elements"]), args.rounds)
    return f"These did not do the work: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
