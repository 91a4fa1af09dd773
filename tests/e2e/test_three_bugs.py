"""A developer finds what is wrong with a local application through the command line alone."""

import json
import struct

import pytest
from harness.task import find_ref

pytestmark = pytest.mark.soak_on_firefox

SCRIPT = """fetch('/shop/api/stock').then((response) => stock.append(response.ok ? 'In stock' : ''));
order.onclick = function placeOrder() {
    document.querySelector('#basket').append('Ordered');
};"""

SHOP = """<!doctype html><title>Shop</title><h1>Shop</h1><p id=stock></p><button id=order>Order</button>
<div id=banner style='min-width: 600px; background: gold'>Free delivery</div><script src=/shop/app.js></script>"""

TOO_WIDE = "[...document.body.children].filter((e) => e.getBoundingClientRect().right > innerWidth).map((e) => e.id)"


def test_three_planted_bugs_are_found(task, pages, tmp_path):
    pages.add(SCRIPT, "/shop/app.js", headers={"Content-Type": "text/javascript"})
    pages.add("no such table: stock", "/shop/api/stock", status=500, headers={"Content-Type": "text/plain"})

    def ctl(*args):
        return json.loads(task.ctl("--json", *args).stdout)["data"]

    def page_width():
        ctl("screenshot", "--full-page", "-o", tmp_path / "shop.png")
        return struct.unpack(">I", (tmp_path / "shop.png").read_bytes()[16:20])[0]

    order = find_ref(ctl("open", pages.add(SHOP))["text"], "button", "Order")
    assert "placeOrder" not in str(ctl("console", "error"))
    ctl("click", order)
    [error] = [entry for entry in ctl("console", "error")["entries"] if "TypeError" in entry["text"]]
    assert "placeOrder" in str(error["stack"]) and "app.js:3" in str(error["stack"])

    ctl("network", "/api/", "--wait", "--since", "0")
    [failed] = ctl("network", "--failed", "--types", "fetch")["requests"]
    assert (failed["url"], failed["status"]) == (pages.url("shop/api/stock"), 500)
    assert "no such table: stock" in task.ctl("network", "--request", failed["id"]).stdout

    assert ctl("evaluate", TOO_WIDE)["result"] == []
    ctl("resize", "--width", 400, "--height", 700)
    assert page_width() == 608
    assert ctl("evaluate", TOO_WIDE)["result"] == ["banner"]
    assert ctl("read", "#banner", "--format", "element")["styles"]["min-width"] == "600px"
