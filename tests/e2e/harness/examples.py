"""Reads the examples out of a Markdown page. A comment, which readers do not see, applies to the next one:

    <!-- not run: REASON -->
    <!-- before: COMMAND -->     prepares what the example takes for granted
"""

import re
import textwrap
from dataclasses import dataclass

BLOCK = re.compile(r"""
    <!--\ (?P<mark>not\ run|before):\ (?P<argument>.*?)\ -->
  | ^(?P<margin>\ *)```(?P<language>\w*)\n(?P<fenced>.*?)^(?P=margin)```$
  | (?<=\n\n)(?P<indented>(?:\ {4}[^\n]*\n)+)
""", re.M | re.S | re.X)

# Commands that build, that need root, or that need another machine. The tests of those subjects cover them.
OUT_OF_REACH = re.compile(r"^(?:(?:make|sudo|ssh|scp|git) |browserusectl .*(?:--system|-H) )(?:.*\\\n)*.*\n?", re.M)


@dataclass
class Example:
    place: str
    language: str
    text: str
    output: str = ""  # that a console shows after the command


def language_of(indented):
    if re.match(r"\[[\w ]+\]\n", indented):
        return "ini"
    return "sh" if re.match(r"(browserusectl|busctl|gdbus|systemctl|curl) (?!\[)", indented) else "text"


def split(place, language, text):
    if language == "console":
        parts = re.findall(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", text, re.M)
        return [Example(place, "sh", command, output) for command, output in parts if not OUT_OF_REACH.match(command)]
    text = OUT_OF_REACH.sub("", text) if language == "sh" else text
    return [Example(place, language, text)] if text.strip() and language != "text" else []


def examples_of(path):
    page, examples, skipping = path.read_text(), [], False
    for block in BLOCK.finditer(page):
        place = f"{path.name}:{page.count(chr(10), 0, block.start()) + 1}"
        if block["mark"] == "before":
            examples.append(Example(place, "sh", block["argument"] + "\n"))
        elif block["mark"]:
            skipping = True
        elif skipping:
            skipping = False
        else:
            text = textwrap.dedent(block["indented"] or block["fenced"])
            examples += split(place, language_of(text) if block["indented"] else block["language"], text)
    return examples


def missing_line(expected, output):
    """The first line that the output lacks, in order. Numbers and spacing may differ, and ... stands for anything."""
    lines = (" ".join(line.split()) for line in output.splitlines())
    for wanted in filter(str.strip, expected.splitlines()):
        pieces = re.split(r"\.\.\.|…", " ".join(wanted.split()))
        pattern = ".*".join(re.sub(r"\d+", r"\\d+", re.escape(piece)) for piece in pieces)
        if any(pieces) and not any(re.fullmatch(pattern, line) for line in lines):
            return wanted
    return None
