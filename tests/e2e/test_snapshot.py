"""The snapshot's format and options. test_fidelity.py checks its roles and names."""

import re

import pytest
from harness import refused
from harness.task import find_ref

pytestmark = pytest.mark.soak_on_firefox

SHOP = """<title>Shop</title><h1>Shop</h1>
<nav aria-label="Site"><a href="/cart?a=1">Cart</a> <a href="https://example.org/">Help</a></nav>
<table id="stock">
  <tr><th>Item<th>Price<th>Order
  <tr><td>Äpfel<td>3<td><button onclick="window.added = 'apples'">Add</button>
  <tr><td>Bread<td><td><button onclick="window.added = 'bread'">Add</button>
</table>
<p>One<p>Two<p>Three<p>Four
<section aria-label="Basket"><p id="total">Empty</p><button onclick="window.added = 'more'">Add</button></section>"""

MANUAL = "share/doc/python3.11/html/library/json.html"


def lines(text):
    """Without the numbers of refs."""
    return re.sub(r"\[e\d+\]", "[e]", text).splitlines()


@pytest.fixture
def show(task, pages):
    return lambda html, **options: task.snapshot(pages.add(f"<!doctype html>{html}"), waitUntil="load", **options)


def test_format(show):
    assert show("""<h1>Order</h1><div><p>Fill in the <b>form</b>, or read the <a href="/terms">terms</a></p></div>
        <label>Name <input value="Ada" required></label><label>Password <input type="password" value="x"></label>
        <button disabled>Add</button>""").splitlines() == [
        'heading "Order" level=1',
        '"Fill in the form, or read the"',
        'link "terms" [e1]',
        'textbox "Name" [e2] value="Ada" required',
        'textbox "Password" [e3] value=hidden',
        'button "Add" [e4] disabled',
    ]


STATES = {
    '<input type="checkbox" title="x" checked>': 'checkbox "x" [e] checked',
    '<input type="checkbox" title="x" id="m"><script>m.indeterminate = 1</script>': 'checkbox "x" [e] checked=mixed',
    '<input type="checkbox" title="x" checked id="u"><script>u.checked = false</script>': 'checkbox "x" [e]',
    '<button aria-pressed="true">x</button>': 'button "x" [e] pressed',
    '<button aria-expanded="true">x</button>': 'button "x" [e] expanded',
    '<details><summary>x</summary>y</details>': 'button "x" [e] collapsed',
    '<a href="/" aria-current="page">x</a>': 'link "x" [e] current',
    '<div role="tab" aria-selected="true">x</div>': 'tab "x" [e] selected',
    '<input title="x" readonly aria-invalid="true">': 'textbox "x" [e] invalid readonly',
    '<fieldset disabled><input title="x"></fieldset>': 'group disabled\n  textbox "x" [e] disabled',
    '<div aria-disabled="true"><a href="/">x</a></div>': 'link "x" [e] disabled',
    '<textarea title="x">a\n"b"</textarea>': r'textbox "x" [e] value="a\n\"b\""',
    '<input type="date" title="x" value="2031-02-28">': 'textbox "x" [e] value="2031-02-28" type=date',
    '<input type="file" aria-label="x" multiple>': 'button "x" [e] type=file multiple',
    '<div role="slider" title="x" aria-valuenow="1" aria-valuetext="low"></div>': 'slider "x" [e] value="low"',
    '<div draggable="true">x</div>': 'generic "x" [e] draggable',
    '<div style="cursor: pointer"><b>x</b></div>': 'generic "x" [e]',
    '<div style="height: 9px; overflow: auto"><div style="height: 99px"></div></div>': 'generic "" [e] scrollable',
    '<div role="heading" aria-level="1e99 x">x</div>': 'heading "x" level=1',
}


def test_states(show):
    assert lines(show("".join(f"<div>{html}</div>" for html in STATES))) == "\n".join(STATES.values()).splitlines()


def test_neighbouring_labels_are_not_repeated(show):
    assert lines(show('<label><input type="radio">Fast</label><label>Town<input></label>')) == [
        'radio "Fast" [e]', 'textbox "Town" [e]']


def test_text_that_a_name_leaves_out_is_shown(show):
    assert lines(show('<button><i aria-hidden="true">3 new</i><img alt="Inbox"></button>')) == [
        'button "Inbox" [e]', '  "3 new"', '  image "Inbox"']


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"], ids=["readable", "foreign"])
def test_css_text_of_linked_sheets(show, pages, host):
    css = {"Content-Type": "text/css"}
    inner = pages.add('.new::before { content: "New: " } i::before { content: "\\e901" }', host=host, headers=css)
    sheet = pages.add(f'@import "{inner}";', headers=css)
    assert lines(show(f'<link rel="stylesheet" href="{sheet}"><p class="new"><i></i>Tea</p><button class="new">')) == [
        '"New: Tea"', 'button "New:" [e]']


def test_css_text_of_later_rules(show, task):
    assert show("<style></style><p>Tea</p><h6>Milk</h6>").startswith('"Tea"\n')
    task.js("document.styleSheets[0].insertRule('p::after { content: \" (hot)\" }')")
    assert task.snapshot().startswith('"Tea (hot)"\n')
    task.js("""document.adoptedStyleSheets = [new CSSStyleSheet()];
               document.adoptedStyleSheets[0].replaceSync('body > ::before { content: "1 " }')""")
    assert task.snapshot() == '"1 Tea (hot)"\nheading "1 Milk" level=6'


def test_interactive(show):
    assert lines(show(SHOP, interactive=True)) == [
        'link "Cart" [e]', 'link "Help" [e]', 'button "Add" [e]', 'button "Add" [e]', 'region "Basket" [e]',
        '  button "Add" [e]']


def test_depth(show, task):
    show(SHOP)
    whole = task.snapshot().splitlines()
    for depth in 1, 2:
        expected = [line for line in whole if not line.startswith("  " * depth)]
        assert task.snapshot(depth=depth).splitlines() == expected != whole


def test_urls(show, task, pages):
    assert "url=" not in show(SHOP)
    assert lines(task.snapshot(urls=True, selector="nav"))[1:] == [
        f'  link "Cart" [e] url="{pages.url("cart?a=1")}"', '  link "Help" [e] url="https://example.org/"']


def test_scope(show, task):
    whole = show(SHOP)
    basket = whole[whole.index('region "Basket"'):]
    assert task.snapshot(ref=find_ref(whole, "region")) == task.snapshot(selector="section") == basket
    assert task.snapshot() == whole
    for selector, code in ("video", "ELEMENT_NOT_FOUND"), ("button", "ELEMENT_AMBIGUOUS"), ("[", "INVALID_PARAMS"):
        with refused(code):
            task.snapshot(selector=selector)


def test_scope_keeps_what_is_inherited(show, task):
    show('<pre aria-disabled="true"><code>a\n  b<button>Run</button></code></pre>')
    assert lines(task.snapshot(selector="code")) == [r'"a\n  b"', 'button "Run" [e] disabled']


def test_find(show, task):
    assert lines(show(SHOP, find="äPFEL")) == ["table", "  row", '    "Äpfel"', '    "3"', '    button "Add" [e]']
    assert lines(task.snapshot(find="bread"))[2:] == ['    "Bread"', "    cell", '    button "Add" [e]']
    assert lines(task.snapshot(find="three")) == ['"Two"', '"Three"', '"Four"']
    assert task.snapshot(find="absent") == "[nothing matches]"


def test_find_looks_past_the_budget(show):
    assert '"Line 4000"' in show("".join(f"<p>Line {i}" for i in range(5000)), find="line 4000", maxChars=200)


def test_diff(show, task):
    show(SHOP)
    assert task.call("snapshot", diff=True).items() >= {"text": "", "changed": False}.items()
    task.js("total.textContent = 'One item'")
    assert task.snapshot(diff=True) == '- "Empty"\n+ "One item"'
    assert task.snapshot(diff=True) == ""


def test_diff_of_a_scope(show, task):
    show(SHOP, selector="section")
    task.js("total.textContent = 'One item'; stock.remove()")
    assert task.snapshot(diff=True, selector="section") == '- "Empty"\n+ "One item"'


def test_diff_with_other_options_than_before(show, task):
    show(SHOP, selector="section")
    assert task.snapshot(diff=True, selector="section", refs="role") == ""
    task.snapshot()
    assert task.snapshot(diff=True, urls=True, refs="role") == ""


def test_acting_by_role_name_and_nth(show, task):
    text = show(SHOP, refs="role")
    assert "[e" not in text and re.findall(r'button "Add" nth=(\d)', text) == ["0", "1", "2"]
    assert task.snapshot(refs="role", selector="section").endswith('button "Add" nth=2')
    for nth, added in enumerate(["apples", "bread", "more"]):
        task.act("click", role="button", name="Add", nth=nth, settle=False)
        assert task.js("added") == added
    with refused("ELEMENT_AMBIGUOUS"):
        task.act("click", role="button", name="Add")


@pytest.mark.parametrize("rows", [100, 4000])
def test_viewport(show, task, rows):
    body = "".join(f'<p style="height: 100px; margin: 0">Row {i}</p>' for i in range(rows))
    show(f"""<style>.top {{ position: fixed; inset: 0 0 auto }}</style><body style="margin: 0">
        <header style="height: 100px"><div><nav class="top">Top bar</nav></div></header>
        <main>{body}</main>
        <footer>End<div><button style="position: fixed; right: 90px; bottom: 200px">Chat</button></div></footer>""")
    task.js("scrollTo(0, 5150)")
    height, total = task.js("[innerHeight, document.documentElement.scrollHeight]")
    reply = task.call("snapshot", viewport=True)

    below = total - height - 5150
    assert (reply["above"], reply["below"]) == (5150, below)
    assert reply["text"].endswith(f"[5150 px above, {below} px below]")
    assert [int(i) for i in re.findall(r"Row (\d+)", reply["text"])] == list(range(51, (5150 + height) // 100))
    assert "Top bar" in reply["text"] and 'button "Chat"' in reply["text"] and "End" not in reply["text"]


def test_viewport_of_a_scrolling_pane(show, task):
    body = "".join(f'<p style="height: 100px; margin: 0">Row {i}</p>' for i in range(50))
    show(f'<main id="pane" style="position: fixed; inset: 0; overflow: auto">{body}</main>')
    task.js("pane.scrollTop = 1050")
    reply = task.call("snapshot", viewport=True)
    assert reply["above"] == 1050 and lines(reply["text"])[:2] == ['main "" [e] scrollable', '  "Row 11"']


def read_in_parts(task, budget, **options):
    text, offset = "", 0
    while True:
        reply = task.call("snapshot", maxChars=budget, offset=offset, **options)
        assert len(reply["text"]) <= budget
        if "nextOffset" not in reply:
            return text + reply["text"]
        part, mark = reply["text"].rsplit("\n", 1)
        assert reply["truncated"] and f"offset={reply['nextOffset']} " in mark
        text += part + "\n" * (reply["nextOffset"] - offset - len(part))
        offset = reply["nextOffset"]


@pytest.mark.parametrize("options", [{}, {"interactive": True}, {"urls": True, "refs": "role"}], ids=str)
def test_parts_add_up_to_the_page(task, pages, options):
    task.act("navigate", url=pages.url(MANUAL), waitUntil="load", observe="none")
    assert read_in_parts(task, 3000, **options) == task.snapshot(maxChars=0, **options)


def test_parts_add_up_where_a_list_shows_its_second_item_late(show, task):
    first = "".join(f"<p>切换 😀 {i}</p>" for i in range(900))
    whole = show(f"<ul><li>{first}<li>{'long ' * 2000}</ul>", maxChars=0)
    assert read_in_parts(task, 1500) == whole


def test_default_budget(show, task):
    text = show("".join(f"<p>Line {i}" for i in range(6000)))
    assert 39800 < len(text) <= 40000 and text.splitlines()[-1].startswith("[cut: ")
    assert task.snapshot(maxChars=0).endswith('"Line 5999"')
    assert task.snapshot(offset=10**6) == ""


FORM = """<form aria-label="Login" style="height: 30px; overflow: auto">{}<label>User <input value="ada"></label>
    <p style="height: 200px"><button type="button" onclick="window.pressed = true">Enter</button></form>"""
PROPERTIES = """parentNode parentElement firstChild nextSibling childNodes children nodeType localName tagName
    textContent shadowRoot getAttribute matches querySelector querySelectorAll getBoundingClientRect checkVisibility
    getRootNode isConnected scrollHeight clientHeight scrollTop scrollBy firstElementChild previousElementSibling
    nextElementSibling body documentElement title activeElement getElementById getElementsByTagName styleSheets
    scrollingElement elementFromPoint createRange designMode browseruse innerHeight getComputedStyle Element""".split()
SABOTAGE = """<script>
    const { defineProperty, getOwnPropertyNames } = Object, lie = () => { throw 'overridden' };
    for (const type of [Node, Element, HTMLElement, HTMLInputElement, Document, CSSStyleDeclaration, Map, Set])
        for (const name of getOwnPropertyNames(type.prototype))
            try { defineProperty(type.prototype, name, { get: lie }); } catch {}
    window.getComputedStyle = JSON.stringify = String.prototype.replace = lie;
</script>"""


@pytest.mark.parametrize("html", [
    FORM.format("") + SABOTAGE,
    FORM.format("".join(f'<input type="hidden" name="{name}">' for name in PROPERTIES)),
    FORM.format("") + "".join(f'<img hidden name="{name}">' for name in PROPERTIES),
], ids=["prototypes", "fields", "images"])
def test_page_cannot_fool_the_script(show, task, html):
    text = show(html)
    assert lines(text) == ['form "Login" [e] scrollable', '  textbox "User" [e] value="ada"', '  button "Enter" [e]']
    assert task.snapshot(viewport=True).startswith(text.splitlines()[0])
    task.act("scroll", ref=find_ref(text, "form"), direction="down")
    task.act("click", ref=find_ref(text, "button"))
    assert task.js("window.pressed") is True


def test_page_sees_no_trace(show, task, pages):
    task.act("navigate", observe="none", url=pages.add(SHOP + """<div id="host"></div><script>
        host.attachShadow({ mode: 'closed' }).innerHTML = '<button>Within</button>';
        const own = (object) => Reflect.ownKeys(object).map(String);
        const traces = () => [document.documentElement.outerHTML, document.adoptedStyleSheets.length,
            ...[window, document, Element.prototype, Node.prototype, ...document.all].flatMap(own)];
        const before = traces(), mutations = [];
        new MutationObserver((records) => mutations.push(...records.map((record) => record.type)))
            .observe(document.body, { subtree: true, attributes: true, childList: true, characterData: true });
    </script>"""))
    task.js("mutations.length = 0")
    for options in {"viewport": True}, {"selector": "nav"}, {"urls": True}:
        task.snapshot(**options)
    task.act("click", ref=task.ref("button", "Within"))
    assert task.js("[mutations, traces().filter((trace) => !before.includes(trace))]") == [[], []]
