import pytest

from harness import refused

ARTICLE = """<!doctype html><title>Guide</title><nav><a href=/home>Home</a></nav><main>
<h1>The <em>guide</em></h1>
<p>Some <b>bold </b>text, <code>a`b</code> and a <a href='/x(1)'>link</a>.<br>Next <span hidden>unseen</span>line
<ol start=3><li>Three<ul><li>Inner</ul><li><p>Four<p>More</ol>
<b><blockquote><p>Said<p>Twice</blockquote></b>
<pre><code class=language-c>if (a)
  <b>```</b>;</code></pre>
<table><caption>Stock</caption><tr><th>Item<th>Size<th>Count
<tr><td rowspan=2>Nut<td>a|b<td>1<tr><td colspan=2><code>x|y</code></table>
<p># [no](link) *plain* &lt;b> snake_case<p>1. no list <img alt=Logo src=/logo.png>
<table><tr><td><div id=host>slotted</div><td><ul><li>Laid out</ul></table>
<iframe src=FRAME></iframe><input type=password value=hunter2></main>
<script>host.attachShadow({mode: 'closed'}).innerHTML = '<h3>Shadow <slot></slot></h3>'</script>"""

MARKDOWN = r"""# The *guide*

Some **bold** text, `` a`b `` and a [link](SITE/x%281%29).BREAK
Next line

3. Three
   - Inner
4. Four

   More

> Said
>
> Twice

````c
if (a)
  ```;
````

Stock

| Item | Size | Count |
| --- | --- | --- |
| Nut | a\|b | 1 |
|  | `x\|y` |  |

\# \[no\](link) \*plain\* \<b> snake_case

1\. no list ![Logo](SITE/logo.png)

### Shadow slotted

- Laid out

## Framed

---

[Home](SITE/home)""".replace("BREAK", "  ")


def test_a_page_is_read_in_each_format(task, pages):
    url = pages.add(ARTICLE.replace("FRAME", pages.add("<h2>Framed</h2>", host="localhost")))
    assert task.call("read", url=url, waitUntil="load")["text"] == MARKDOWN.replace("SITE/", pages.url())

    text = task.call("read", format="text")["text"]
    assert text.startswith("The guide\n\nSome bold text, a`b and a link.\nNext line\n") and "Item\tSize\tCount" in text
    assert task.ctl("read", "blockquote").stdout.endswith("\n\n> Said\n>\n> Twice\n")

    html = task.call("read", format="html", selector="main")["text"]
    assert html.startswith("<main>\n<h1>") and html.endswith('<input type="password"></main>')
    assert '<template shadowrootmode="closed"><h3>Shadow' in html

    assert task.call("read", format="table") == {
        "columns": ["Item", "Size", "Count"], "rows": [["Nut", "a|b", "1"], ["Nut", "x|y", "x|y"]]}
    assert task.call("read", format="table", maxChars=5)["nextOffset"] == 1
    assert task.call("read", format="count", selector="h1, h2, h3, span") == {"count": 4, "visible": 3}
    with refused("INVALID_PARAMS", "CSS"):
        task.call("read", format="count", selector="a[")
    with refused("ELEMENT_NOT_FOUND", "table"):
        task.call("read", format="table", selector="ol")


@pytest.mark.soak_on_firefox
def test_the_parts_of_a_long_page_add_up_to_the_whole(task, pages):
    whole = task.call("read", url=pages.url("share/doc/python3.11/html/library/json.html"), maxChars=0)["text"]
    assert whole.startswith("# [`json`]") and len(whole) > 25000

    offset, n_parts = 0, 0
    while offset is not None:
        part = task.call("read", maxChars=6000, offset=offset)
        text, _, mark = part["text"].partition("\n[cut: ")
        assert len(part["text"]) <= 6000 and whole[offset:].startswith(text)
        end, offset, n_parts = offset + len(text), part.get("nextOffset"), n_parts + 1
        assert (end, mark) == ((offset - 1, f"read with offset={offset} gives the next part]") if offset
                               else (len(whole), ""))
    assert n_parts > 4


def test_fields_and_elements_are_described(task, pages, engine):
    task.snapshot(pages.add("""<form><label>Mail <input name=mail type=email required value=nope></label>
        <input type=password aria-label=Key value=hunter2><input type=checkbox aria-label=Keep checked>
        <button id=go style='position: fixed; left: 5px; top: 60px; width: 70px; height: 20px; color: red'>Go</button>
        </form><input aria-label=Outside><script>go.addEventListener('click', () => {}, {once: true})</script>"""))

    mail, key, keep = task.call("read", format="form", selector="form")["fields"]
    assert mail.pop("validationMessage")
    assert mail == {"ref": task.ref("textbox", "Mail"), "label": "Mail", "type": "email", "name": "mail",
                    "value": "nope", "required": True, "valid": False}
    assert key["secret"] and "value" not in key and keep["checked"] and keep["valid"]
    assert "hunter2" not in str(task.call("read", format="element", ref=key["ref"]))

    button = task.call("read", format="element", selector="#go", styles=["color"])
    assert button["box"] == {"x": 5, "y": 60, "width": 70, "height": 20}
    assert (button["attributes"]["id"], button["styles"]) == ("go", {"color": "rgb(255, 0, 0)"})
    if engine == "firefox":
        assert "Chromium" in button["note"]
    else:
        assert button["listeners"] == [{"type": "click", "capture": False, "once": True, "passive": False, "line": 4}]

    task.js("document.body.innerHTML = '<select multiple><option selected>S<option>M<option selected>L</select>'")
    assert task.call("read", format="form")["fields"][0]["value"] == "S, L"
    task.js("document.body.innerHTML = '10<sup>3</sup> m<sup>2</sup> on the 1<sup>st</sup>'")
    assert task.call("read")["text"].strip() == "10^3 m2 on the 1st"
    assert task.snapshot().strip() == '"10^3 m2 on the 1st"'
    task.js("document.body.innerHTML = '<ol><li>a<li value=7>b<li>c</ol><ul><li value=2>d'")
    assert task.call("read")["text"].strip() == "1. a\n7. b\n8. c\n\n- d"


@pytest.fixture
def framed(task, pages):
    frame = pages.add("<script>where = 'frame'</script><button id=inner>Go</button>", host="localhost")
    task.call("snapshot", url=pages.add(f"<script>where = 'top'</script><p>Text</p><iframe src={frame}></iframe>"),
              waitUntil="load")
    return task


def test_a_function_gets_its_arguments_element_and_frame(framed):
    tricky = ["\"); alert('\u2028", {"__proto__": 1}]
    assert framed.js("async (a, b) => [a, Object.keys(b)] // comment", args=tricky) == [tricky[0], ["__proto__"]]
    assert framed.js("() => where") == framed.js("(() => where)()") == "top"
    assert framed.js("where", frame="iframe") == "frame"
    assert framed.js("(e, n) => [e.id, where, n]", ref=framed.ref("button", "Go"), args=[7]) == ["inner", "frame", 7]
    assert framed.ctl("evaluate", "e => e.textContent + where", "p").stdout == "Texttop\n"
    with refused("INVALID_PARAMS", "iframe"):
        framed.js("1", frame="p")
    with refused("SCRIPT_ERROR", "boom", status="completed"):
        framed.js("e => { throw new Error('boom') }", selector="p")


def test_an_endless_script_is_stopped_and_the_tab_kept(framed, engine):
    if engine == "firefox":
        pytest.skip("Firefox cannot stop a script")
    for where in {"selector": "p"}, {"frame": "iframe"}:
        with refused("TIMEOUT"):
            framed.js("() => { for (;;); }", timeoutMs=1000, **where)
    assert [framed.js("where"), framed.js("where", frame="iframe")] == ["top", "frame"]


def test_blocks_within_a_line_stay_apart(task, pages):
    url = pages.add("<table><tr><th>Head<tr><td>a<ul><li>b<li>c</ul>d<h4>e</h4>f<p>g</table>"
                    "<a href=/card>h<h2>i</h2>j<hr>k<table><tr><th>l<th>m</table></a>")
    assert task.call("read", url=url, format="text")["text"] == "Head\na b c d e f g\n\nh i j k l m"
