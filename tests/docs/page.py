"""Finds the code in a Markdown page. cmark-gfm parses it, so no block can hide from us."""

import subprocess
from typing import NamedTuple
from xml.etree import ElementTree

NAMESPACE = "{http://commonmark.org/xml/1.0}"
INLINE = "inline"


class Code(NamedTuple):
    line: int
    kind: str  # the first word after the fence, or INLINE; empty for an indented block
    attributes: dict  # the other words, each NAME or NAME=VALUE
    text: str


def read_code(path):
    """The blocks and the inline code, in the page's order."""
    xml = subprocess.check_output(["cmark-gfm", "--sourcepos", "-e", "table", "-t", "xml", path])
    line = 0
    for node in ElementTree.fromstring(xml).iter():
        if "sourcepos" in node.attrib:
            line = int(node.get("sourcepos").split(":")[0])
        if node.tag == NAMESPACE + "code":
            yield Code(line, INLINE, {}, node.text)
        elif node.tag == NAMESPACE + "code_block":
            kind, *words = node.get("info", "").split() or [""]
            yield Code(line, kind, dict(word.partition("=")[::2] for word in words), node.text)
