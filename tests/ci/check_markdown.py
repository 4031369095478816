"""Renders Markdown as GitHub does, and fails if anything outside code could act.

usage: check_markdown.py FILE
"""

import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

OUR_TAGS = {"h3", "p", "strong", "code", "pre", "ul", "li", "details", "summary"}
ACTIVE = re.compile(r"[@#!~%&$][\w\"]|\w-\d|[0-9a-fA-F]{7}|://|www\.|:[\w+-]+:|[`<>]")


class Checker(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = []

    def handle_starttag(self, tag, _):
        if tag not in OUR_TAGS:
            sys.exit(f"a foreign element: {tag}")
        self.open.append(tag)

    def handle_endtag(self, tag):
        if not self.open or self.open.pop() != tag:
            sys.exit(f"a stray end of {tag}")

    def handle_data(self, data):
        if "code" not in self.open and ACTIVE.search(data):
            sys.exit(f"active text outside code: {data!r}")


text = Path(sys.argv[1]).read_text(encoding="utf-8")
if re.search(r"^/|^\s*::|##\[|[\x00-\x08\x0b-\x1f]", text, re.M):
    sys.exit("a quick action, a runner's command or a control character")
checker = Checker()
checker.feed(subprocess.check_output(
    ["cmark-gfm", "--unsafe", "-e", "autolink", "-e", "table", "-e", "strikethrough"],
    input=text, encoding="utf-8"))
if checker.open:
    sys.exit(f"left open: {checker.open}")
