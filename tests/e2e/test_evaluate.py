"""What evaluate gives, which is the same on both engines."""

import pytest

from harness import refused

PAGE = """<form id=f action="/go"><input name=attributes><input name=tagName></form>
<p data-x=1 class="a b" style="position: fixed; inset: 10px auto auto 20px; width: 30px; height: 5px; margin: 0">Hi"""
STRICT = {"Content-Security-Policy": "script-src 'none'; require-trusted-types-for 'script'"}

RESULTS = {
    "({a: [1, 2.5, 'é', null, true, undefined], b: undefined})": {"a": [1, 2.5, "é", None, True, None]},
    "new Promise(resolve => setTimeout(resolve, 10, new Set('ab')))": ["a", "b"],
    "undefined": None,
    "": None,
    "'a\\ud83d\\0b\\uffff' // comment": "a\ufffd\ufffdb\ufffd",
    "NaN": "NaN",
    "[NaN, -Infinity, -0, 12n, Symbol('s'), () => 1]": ["NaN", "-Infinity", 0, "12n", "Symbol(s)", "[Function]"],
    "[new Date(0), new Date(NaN), /a/g, new Number(1)]": ["1970-01-01T00:00:00.000Z", None, "/a/g", 1],
    "const day = new Date(864e5); ({day})": {"day": "1970-01-02T00:00:00.000Z"},
    "if (true) new Set([1])": [1],
    "var kept = 1\nfunction twice(n) { return 2 * n }": None,
    "0, twice(kept)": 2,
    "() => new Map([['a', new Map([[1, 'b']])], ['__proto__', 2]])": {"a": [[1, "b"]], "__proto__": 2},
    "[new Map([[1, 2]]).keys(), new Uint8Array([1, 2]), new Uint8Array([3]).buffer]": [[1], [1, 2], [3]],
    "Object.assign(new TypeError('no'), {code: 7})": {"name": "TypeError", "message": "no", "code": 7},
    "[new URL('http://a.test'), new URLSearchParams('a=1')]": ["http://a.test/", [["a", "1"]]],
    "[new WeakMap(), Promise.resolve(), window, document]": ["[WeakMap]", "[Promise]", "[Window]", "[HTMLDocument]"],
    "document.forms": ['<form id="f" action="/go">'],
    "(p => [p.classList, p.dataset, p.firstChild])(document.querySelector('p'))": [["a", "b"], {"x": "1"}, "Hi"],
    "const part = {a: 1}; [part, part]": [{"a": 1}, {"a": 1}],
}


def test_results_keep_their_values(task, pages):
    task.snapshot(pages.add(PAGE, headers=STRICT))
    assert {expression: task.js(expression) for expression in RESULTS} == RESULTS
    assert task.js("2 ** 64") == pytest.approx(2.0 ** 64)

    box, style, place, file = task.js("p => [p.getBoundingClientRect(), getComputedStyle(p), location, "
                                      "new File(['ab'], 'c.txt')]", selector="p")
    assert (box["width"] > 0, style["display"], place["protocol"]) == (True, "block", "http:")
    assert (file["name"], file["size"]) == ("c.txt", 2)


def test_failures_are_reported(task, pages):
    for code in "return 1", "await fetch('/')":
        with refused("SCRIPT_ERROR", "SyntaxError", "write a function"):
            task.js(code)
    task.snapshot(pages.add("<script>eval = () => {}</script>"))
    with refused("SCRIPT_ERROR", "missing is not defined", status="completed"):
        task.js("missing()")
    with refused("SCRIPT_ERROR", status="completed"):
        task.js("() => { const ring = []; ring.push(new Set([ring])); return ring }")
    with refused("SCRIPT_ERROR", "Write a function"):
        task.js("1; 2")
    assert task.js("1 + 2") == task.js("() => { 1; return 3 }") == 3
