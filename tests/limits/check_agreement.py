"""Checks that docs/limits.md, the caps in the source and the tests beside this file agree.

usage: check_agreement.py [SOURCE_ROOT]
"""

import re
import sys
from pathlib import Path

from table import ROOT, UNITS, numbers_in, read_rows

HERE = Path(__file__).resolve().parent
FOLDERS = ("analyzers", "base", "cli", "parsers", "schema")
CONSTANT = re.compile(r"^(?: +|enum \{ |static const \w+ )(\w+) = ([^,;/}\n]+)"
                      r"|^#define (\w+) (.*)", re.M)
CAP_NAME = re.compile(r"(^|_)(MAX|LIMITS?|BUDGET|PATIENCE|TIMEOUT|LARGEST|LONGEST|HIGHEST)(_|$)",
                      re.I)
INTERNAL = "internal:"
UNTESTED = "Not tested"


def read_constants(root):
    """The text of each, by file and name."""
    constants = {}
    for path in (path for folder in FOLDERS for path in (root / folder).rglob("*.[ch]")):
        for match in CONSTANT.finditer(path.read_text()):
            name, text = match[1] or match[3], match[2] or match[4]
            if name.isupper() or match[0].startswith("static"):
                constants[str(path.relative_to(root)), name] = text
    return constants


def read_account():
    """The heading that each cap stands under in caps.txt."""
    account = {}
    for line in (HERE / "caps.txt").read_text().splitlines():
        if line.startswith("["):
            heading = line[1:-1]
        elif line and not line.startswith("#"):
            path, *names = line.split()
            account.update({(path, name): heading for name in names})
    return account


def values_of(text, constants):
    """One for a sum, and one for each number in an initialiser."""
    if "{" in text:
        return [float(number) for number in re.findall(r"\d+", text)]
    by_name = {name: value for (_, name), value in constants.items()}
    text = re.sub(r"[A-Z_]{3,}", lambda name: f"({by_name[name[0]]})", text)
    return [eval(re.sub(r"\(\w+_t\)", "", text), {"__builtins__": {}})]


def check_source(rows, constants):
    account = read_account()
    for path, name in constants:
        if CAP_NAME.search(name) and (path, name) not in account:
            yield (f"{path} {name} is not in tests/limits/caps.txt: put it under its row of "
                   "docs/limits.md, or under the reason why no user meets it")

    for (path, name), heading in account.items():
        if (path, name) not in constants:
            yield f"caps.txt: {path} has no {name}"
        elif heading in rows:
            stated = numbers_in(rows[heading].value + "; " + rows[heading].option)
            for value in values_of(constants[path, name], constants):
                # The source may count in KiB, MiB, GiB or milliseconds.
                if not any(value * unit in stated for unit in (1, *UNITS.values(), 0.001)):
                    yield f"{path} {name} is {value}, but '{heading}' says {rows[heading].value}"
        elif not heading.startswith(INTERNAL):
            yield f"caps.txt: docs/limits.md has no row '{heading}'"


def check_tests(rows):
    tests = "".join(path.read_text() for path in HERE.glob("*.bats"))
    asked = set(re.findall(r'^ +limit "([^"]+)"', tests, re.M))
    for title, row in rows.items():
        if (title in asked) == (row.section == UNTESTED):
            yield f"'{title}' must either have a test or stand under '{UNTESTED}'"
    for title in asked - set(rows):
        yield f"a test asks for '{title}', which is no row of docs/limits.md"


def main(source_root=ROOT):
    rows = read_rows()
    faults = [*check_source(rows, read_constants(Path(source_root))), *check_tests(rows)]
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
