"""Checks the links between pages: check_links.py PAGE..."""

import re
import sys
from pathlib import Path


def anchors_of(page):
    """As GitHub names them."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\(([^):\s]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{page}: {link} leads nowhere"


sys.exit("\n".join(fault for page in sys.argv[1:] for fault in broken_links(Path(page))) or None)
