"""A walk resolves each address once, and puts the fragments back."""

import json
import re

GIVEN = ["a#x", "a#y", "a", "a#", "a #x", "a #y", "a ", "a#é", "a#x#y", "a#x#z", "#x", "#y", "", "../b?q=#1",
         "../b?q=#2", "//h:80/#x", "//h:80/#long.name-1", "mailto:a@b#x", "http://[#x", "http://[#y"]


def test_links_have_the_addresses_that_the_browser_would_follow(task, pages):
    links = "".join(f'<p><a href="{href}">link</a>' for href in GIVEN)
    text = task.snapshot(pages.add(f'<meta charset=utf-8><base href="/deep/er/">{links}'), urls=True)
    shown = [json.loads(url) for url in re.findall(r' url=(".*")', text)]
    assert shown == task.js("[...document.links].map(link => link.href)")
