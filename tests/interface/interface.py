"""Holds the public interface of a triage program against the list in interface.txt.

usage: interface.py [--extend] [--list FILE] TRIAGE

With --extend, what is new is added to the list. Nothing is ever taken out of it.
"""
import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tarfile
import tempfile
import textwrap
from pathlib import Path

import yaml

from validate import present_fields

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FIXTURES = ROOT / "tests/fixtures"

HEADING = """\
# The public interface: what scripts, queries and rule files may rely on. See docs/interface.md.
# Each line is "name: members", and goes on over indented lines. Add to it, and never take away.
"""

# No command takes both, so after them each one stops at its options and does nothing.
CLASHING_OPTIONS = ["--tree", "--collect", ".", "operand"]


class Program:
    """Asks the running program. Each section is a dict from a name to the list of its members."""

    def __init__(self, path):
        self.path = path
        self.help = self.run("--help").stdout
        self.reference = self.run("rules", "reference").stdout
        self.commands = [
            " ".join(["triage", *name.split()])
            for name in re.findall(r"^(?:usage:| {6}) triage((?: [a-z]+)*)", self.help, re.M)
        ]
        # Each is a letter, a name, and the name of a value.
        self.options = re.findall(r"^  (?:(-\w), )?(--[\w-]+) ([A-Z]\S*)?", self.help, re.M)

    def run(self, *arguments, input=""):
        return subprocess.run([self.path, *arguments], input=input, capture_output=True, text=True,
                              timeout=300)

    def json(self, *arguments):
        return json.loads(self.run("--format", "json", *arguments).stdout)

    def ending(self, *arguments):
        status = self.run(*arguments).returncode
        return str(status) if status >= 0 else signal.Signals(-status).name

    def choices(self, *arguments):
        """What the message for a wrong value offers in its place."""
        message = self.run(*arguments).stderr
        offer = re.search(r"expected (?:one of )?(.*?)(, found .*)?$", message, re.M)
        return re.split(r", | or ", offer[1])

    def value_for(self, option, value_name):
        values = {"--exe": self.path, "--input-format": "log", "LEVEL": "note", "DIR": "."}
        return values.get(option, values.get(value_name, "1"))

    def takes(self, command, option, value_name):
        value = [self.value_for(option, value_name)] if value_name else []
        message = self.run(*command.split()[1:], option, *value, *CLASHING_OPTIONS).stderr
        refused = re.match(r"triage: (--[\w-]+) does not apply", message)
        if not refused:
            sys.exit(f"cannot tell whether '{command}' takes {option}: {message}")
        return refused[1] != option

    def all_options(self):
        return {name: list(filter(None, [letter, value])) for letter, name, value in self.options}

    def options_of_commands(self):
        return {
            command: [name for _, name, value in self.options
                      if name not in ("--help", "--version") and self.takes(command, name, value)]
            for command in self.commands
        }

    def option_values(self):
        values = {option: self.choices(option, "?") for option in ("--fail-on", "--input-format")}
        # Enough to get as far as the format. The process is this one.
        operands = {"triage": ["x"], "triage capture": [str(os.getpid()), "-o", "x"],
                    "triage run": ["--timeout", "1", "true"]}
        for command in self.commands:
            if self.takes(command, "--format", "FORMAT"):
                values[f"{command} --format"] = self.choices(
                    *command.split()[1:], "--format", "?", *operands.get(command, []))
        return values

    def exit_statuses(self):
        healthy, deadlock = FIXTURES / "healthy.txt", FIXTURES / "deadlock.txt"
        run = ["run", "--timeout", "5m", "--"]
        Path("wrong.sql").write_text(
            "-- rule: wrong\n-- title: Wrong\n-- severity: note\nSELECT 'found' AS message\n"
            f"-- test: fails\n-- fixture: {healthy}\n-- expect-none\n")
        occasions = {
            "nothing found": [healthy],
            "findings": [deadlock],
            "findings below --fail-on": ["--fail-on", "never", deadlock],
            "findings and an unreadable input": [deadlock, "absent"],
            "a wrong command line": ["--absent"],
            "query, whatever is found": ["query", "SELECT 1", deadlock],
            "query, with wrong SQL": ["query", "SELECT", deadlock],
            "shell, whatever is found": ["shell", deadlock],
            "group, whatever is found": ["group", deadlock],
            "recover, of no BP output": ["recover", deadlock, "-o", "out.bp"],
            "capture, of no process": ["capture", str(2**31 - 1), "-o", "x.case"],
            "post, with no service named": ["post", deadlock],
            "rules test, with a failed test": ["rules", "test", "wrong.sql"],
            "run, of a command that exits with 7": [*run, "sh", "-c", "exit 7"],
            "run, of a command that SIGKILL ends": [*run, "sh", "-c", "kill -KILL $$"],
            "run, out of time": ["run", "--timeout", "0.1", "--samples", "1", "sleep", "300"],
            "run, with a wrong command line": ["run", "--absent"],
            "run, of what cannot be run": [*run, healthy],
            "run, of no such command": [*run, "./absent"],
        }
        return {name: [self.ending(*words)] for name, words in occasions.items()}

    def json_fields(self):
        deadlock = FIXTURES / "deadlock.txt"
        Path("cut.txt").write_bytes(deadlock.read_bytes()[:deadlock.stat().st_size // 2])
        Path("failing.sql").write_text("-- rule: failing\n-- title: Fails\n-- severity: note\n"
                                       "SELECT absent AS message\n")
        with tarfile.open(ROOT / "tests/bp/samples/made.tar.xz") as samples:
            samples.extractall(members=(each for each in samples if "/a1_zlib" in each.name))
        self.run("run", "--timeout", "5m", "--db", "run.case", "false")
        documents = {
            "report": self.json("--rules", "failing.sql", deadlock, "cut.txt", "made", "run.case",
                                "absent"),
            "group": self.json("group", deadlock),
            "rules list": self.json("rules", "list"),
        }
        fields = {}
        for name, document in documents.items():
            for path in dict.fromkeys(present_fields(document)):
                parent, _, field = path.rpartition(".")
                fields.setdefault(name + parent, []).append(field)
        return fields

    def tables(self):
        names = re.findall(r"^### (\w+)\n\n.*\n\n\| Column", self.reference, re.M)
        sql = (f"SELECT t.value AS name, c.name AS column FROM json_each('{json.dumps(names)}') t,"
               " pragma_table_info(t.value) c")
        tables = {name: [] for name in sorted(names)}
        for row in self.json("query", sql, FIXTURES / "healthy.txt"):
            tables[row["name"]].append(row["column"])
        return tables

    def functions(self):
        functions = {name: [] for name in sorted(re.findall(r"^\| `(\w+)\(", self.reference, re.M))}
        sql = "SELECT DISTINCT name, narg FROM pragma_function_list ORDER BY narg"
        for row in self.json("query", sql, FIXTURES / "healthy.txt"):
            if row["name"] in functions:
                functions[row["name"]].append(str(row["narg"]))
        return functions

    def rule_files(self):
        Path("keys.sql").write_text("-- rule: keys\n-- nothing-like-a-key: x\n")
        return {"keys": self.choices("rules", "test", "keys.sql")}

    def rules(self):
        return {row["rule"]: re.findall(r"(?:^| )(\w+)=", row["parameters"] or "")
                for row in self.json("rules", "list")}

    def shell(self):
        text = self.run("shell", input=".help\n").stdout
        return {"commands": re.findall(r"^\.\w+", text, re.M)}

    def sections(self):
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        return {
            "options, with their letters and values": self.all_options(),
            "commands, with their options": self.options_of_commands(),
            "values of options": self.option_values(),
            "exit statuses": self.exit_statuses(),
            "JSON objects, with their fields": self.json_fields(),
            "tables, with their columns": self.tables(),
            "SQL functions, with their numbers of arguments": self.functions(),
            "rule files": self.rule_files(),
            "rules, with their parameters": self.rules(),
            "the shell": self.shell(),
            "action.yml": {part: list(action[part]) for part in ("inputs", "outputs")},
        }


def read_list(path):
    sections = {}
    for line in re.sub(r"\n +", " ", path.read_text()).splitlines():
        if line.startswith("["):
            section = sections[line[1:-1]] = {}
        elif line and not line.startswith("#"):
            name, _, members = line.partition(":")
            section[name] = members.split()
    return sections


def write_list(path, sections):
    lines = []
    for title, section in sections.items():
        lines += ["", f"[{title}]"]
        for name, members in section.items():
            lines += textwrap.wrap(" ".join([f"{name}:", *members]), 100, subsequent_indent="    ",
                                   break_on_hyphens=False)
    path.write_text(HEADING + "\n".join(lines) + "\n")


def lacking(sections, others):
    """Yields a line for each thing that is in the first and not in the second."""
    for title, section in sections.items():
        for name, members in section.items():
            if name not in others.get(title, {}):
                yield " ".join([f"[{title}] {name}:", *members])
            elif absent := [each for each in members if each not in others[title][name]]:
                yield " ".join([f"[{title}] {name}: ...", *absent])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--extend", action="store_true")
    parser.add_argument("--list", type=os.path.abspath, default=HERE / "interface.txt")
    parser.add_argument("triage", type=os.path.abspath)
    arguments = parser.parse_args()

    promised = read_list(Path(arguments.list))
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        # The user's own rules are no part of the interface.
        os.environ["XDG_CONFIG_HOME"] = directory
        actual = Program(arguments.triage).sections()

    removed, added = list(lacking(promised, actual)), list(lacking(actual, promised))
    if removed:
        print("Removed or renamed, though users rely on it. Put it back:", *removed, sep="\n  ")
    if added and arguments.extend and not removed:
        write_list(Path(arguments.list), actual)
        print("Added to the list:", *added, sep="\n  ")
    elif added:
        print("New. If these names are fit to keep for ever, run `make interface`:", *added,
              sep="\n  ")
    sys.exit(bool(removed or (added and not arguments.extend)))


if __name__ == "__main__":
    main()
