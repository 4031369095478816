"""Runs the examples of a page of the manual, in the current directory.

usage: run_examples.py PAGE [INPUT...]

In a `console` block, "$ " starts a command and the shell's prompts start its input. Each other line
must be among the output. An `sql` block is saved if it is a rule, and else must give rows on INPUT.
"""

import re
import subprocess
import sys
from pathlib import Path

PROMPTS = ("triage> ", "   ...> ")


def run_command(command, lines):
    typed = "".join(line[len(PROMPTS[0]):] + "\n" for line in lines if line.startswith(PROMPTS))
    done = subprocess.run(["bash", "-c", command], input=typed, capture_output=True, text=True)
    missing = [line for line in lines
               if not line.startswith(PROMPTS) and line not in done.stdout.splitlines()]
    if done.returncode > 1 or done.stderr or missing:
        sys.exit(f"{command}\nlacks {missing} in:\n{done.stdout}{done.stderr}")


def run_sql(text, inputs):
    rule = re.match(r"-- rule: (\S+)", text)
    if rule:
        Path(rule[1] + ".sql").write_text(text)
        return
    rows = subprocess.check_output(["triage", "query", "--format", "json", text, *inputs])
    if rows.strip() == b"[]":
        sys.exit(f"no rows from:\n{text}")


def main(page, *inputs):
    blocks = re.findall(r"^```(console|sql)\n(.*?)^```$", Path(page).read_text(), re.M | re.S)
    if not blocks:
        sys.exit(f"{page} has no examples")
    for kind, text in blocks:
        if kind == "sql":
            run_sql(text, inputs)
            continue
        for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
            command, *lines = example.splitlines()
            run_command(command, lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
