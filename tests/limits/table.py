"""Reads the rows of docs/limits.md. As a program, it prints a row's numbers: table.py LIMIT"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent.parent
UNITS = {"KiB": 1 << 10, "Mi": 1 << 20, "MiB": 1 << 20, "GiB": 1 << 30, "MB": 10 ** 6}


class Row(NamedTuple):
    section: str
    value: str
    option: str


def read_rows():
    """By the text of their first cell."""
    rows, section = {}, ""
    for line in (ROOT / "docs/limits.md").read_text().splitlines():
        if line.startswith("## "):
            section = line[3:]
        elif line.startswith("| ") and not line.startswith("| Limit |"):
            title, value, _, *option = [cell.strip() for cell in line[1:-1].split("|")]
            rows[title.replace("`", "")] = Row(section, value, "".join(option))
    return rows


def numbers_in(text):
    """With sizes in bytes."""
    return [float(digits.replace(",", "")) * UNITS.get(unit, 1)
            for digits, unit in re.findall(r"(\d(?:[,.]?\d)*) ?(\w*)", text)]


if __name__ == "__main__":
    print(*(f"{number:.15g}" for number in numbers_in(read_rows()[sys.argv[1]].value)))
