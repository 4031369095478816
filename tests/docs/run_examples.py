"""Runs all that a page of the manual shows, in the current directory.

usage: run_examples.py PAGE

The words after a block's fence declare it. A block with none, or an indented one, fails.

  sh                 A script, which must succeed. Findings are no failure.
  console            "$ " starts a command, and the shell's prompts start its input. The other lines
                     are all of its output, wrapped at will, with "..." for what is left out.
  console varies     The same, but addresses, ids, times and the like may differ: see transcript.py.
  sql                A rule, which is saved as ID.sql; or a query, which must give rows.
  text, c, json, make, yaml
                     No command. With file=NAME it is saved, for a later command to read.
  KIND tested-by=FILE
                     Commands that cannot run here. FILE runs them, and takes them from the page
                     or quotes each.

Inline code is run if it is a command of ours or of PROGRAMS, with values for its placeholders. If
one has no value, or it only names a command or an option, that is held against --help.

Scripts find only the programs in bin/ and PROGRAMS. The process 4711 is $DOCS_PROCESS.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from page import INLINE, read_code
from transcript import find_mismatch

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PROMPTS = ("triage> ", "   ...> ")
PASSIVE_KINDS = {"text", "c", "json", "make", "yaml"}
TIME_LIMIT = 300

# None of these reaches another host, or changes anything outside the current directory.
PROGRAMS = ("addr2line bash bpls cat cp echo find grep head jcmd jq jstack ls mkdir mv rm sh sleep "
            "sort sqlite3 tail tar wc xargs").split()
INLINE_COMMAND = re.compile(r"(sudo |build/)?(triage|make) |(sqlite3|jcmd|jstack|kill) .*[A-Z]{3}")
PLACEHOLDERS = {
    "INPUT": "deadlock.txt", "CASE": "hang.case", "BP": "run.bp", "OUT": "whole.bp",
    "SQL": "'SELECT name FROM threads'", "RULE": "deadlock", "NAME": "new-rule", "T": "1m",
    "COMMAND": "make check", "PID": "4711",
}


class Failure(Exception):
    pass


class Runner:
    def __init__(self, page, tools):
        self.page = page
        self.done = set()
        for name in PROGRAMS:
            if shutil.which(name):
                (tools / name).symlink_to(shutil.which(name))
        self.environment = {**os.environ, "PATH": f"{HERE}/bin:{tools}",
                            "DOCS_PATH": os.environ["PATH"]}
        self.help = self.run("triage --help")

    def run(self, script, typed=""):
        script = re.sub(r"\b4711\b", os.environ["DOCS_PROCESS"], script)
        script = script.replace("build/triage", "triage")
        done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", script], input=typed,
                              env=self.environment, stdout=subprocess.PIPE, timeout=TIME_LIMIT,
                              stderr=subprocess.STDOUT, text=True, errors="replace")
        if done.returncode != 0:
            raise Failure(f"{script}\nended with status {done.returncode}:\n{done.stdout}")
        return done.stdout

    def run_console(self, code):
        before, *examples = re.split(r"^\$ ", code.text.replace("\\\n", ""), flags=re.M)
        if before:
            raise Failure('a console block must start with "$ "')
        for example in examples:
            command, *lines = example.splitlines()
            typed = [line[len(PROMPTS[0]):] for line in lines if line.startswith(PROMPTS)]
            shown = [line for line in lines if not line.startswith(PROMPTS)]
            printed = self.run(command, "".join(line + "\n" for line in typed))
            mismatch = find_mismatch("\n".join(shown), printed, "varies" in code.attributes)
            if mismatch is not None:
                raise Failure(f"{command}\ndoes not print, or not only:\n{mismatch}\n"
                              f"It prints:\n{printed}")

    def run_sql(self, code):
        rule = re.match(r"-- rule: (\S+)", code.text)
        if rule:
            Path(rule[1] + ".sql").write_text(code.text)
            self.run(f"triage rules test {rule[1]}.sql")
        elif self.run('triage query --format json "$(cat)" deadlock.txt series run.bp',
                      code.text).strip() == "[]":
            raise Failure("the query gives no rows")

    def check_delegated(self, code):
        name = code.attributes["tested-by"]
        if not (ROOT / name).is_file():
            raise Failure(f"there is no {name}")
        test = (ROOT / name).read_text()
        commands = [line.split(" #")[0].strip() for line in code.text.splitlines()]
        if self.page.name not in test and not all(command in test for command in commands):
            raise Failure(f"{name} neither reads this page nor quotes each command")

    def keep_passive(self, code):
        if re.search(r"^\s*(\$ |triage |sudo )", code.text, re.M):
            raise Failure(f"a {code.kind} block holds a command: declare it as sh or console")
        if "file" in code.attributes:
            Path(code.attributes["file"]).write_text(code.text)

    def check_options(self, text):
        for option in re.findall(r"(?<![\w-])--[a-z][a-z-]*", text.split(" -- ")[0]):
            if not re.search(option + r"\s", self.help):
                raise Failure(f"--help has no option {option}")

    def is_only_a_name(self, text):
        """Such as `triage run`, whose line in the usage has operands that must be given."""
        return re.search(rf"{re.escape(text)}( \[\S+\])* [^\s\[]", self.help)

    def run_inline(self, text):
        if text.startswith("--"):
            self.check_options(text)
        if text in self.done or not INLINE_COMMAND.match(text):
            return
        self.done.add(text)
        if text.startswith("triage"):
            self.check_options(text)
            if self.is_only_a_name(text):
                return

        command = fill_in(text)
        if command and command.startswith(("jcmd", "jstack", "kill")):
            self.run(command.replace("4711", os.environ["DOCS_JVM"]))
        elif command:
            self.run(command)
        elif "make " in text:
            self.run(re.sub(r" [A-Z]+(?=\s|$)", "", text))
        else:
            words = re.match(r"triage( [a-z]+\b)*", text)
            if not words or words[0] not in self.help:
                raise Failure(f"cannot run `{text}`: give its placeholders values")

    def run_code(self, code):
        if code.kind == INLINE:
            self.run_inline(code.text)
        elif "tested-by" in code.attributes:
            self.check_delegated(code)
        elif code.kind == "sh":
            self.run(code.text)
        elif code.kind == "console":
            self.run_console(code)
        elif code.kind == "sql":
            self.run_sql(code)
        elif code.kind in PASSIVE_KINDS:
            self.keep_passive(code)
        else:
            raise Failure(f"the block is of no known kind: see {Path(__file__).name}")


def fill_in(synopsis):
    """A command with values, and the first of any alternatives. None if a value is lacking."""
    words = []
    # Quoted text is kept whole, since SQL has capitals of its own.
    for word in re.findall(r"""'[^']*'|"[^"]*"|\[[^]]*\]|\S+""", synopsis):
        if word.startswith("["):
            continue
        if word.startswith("--"):
            word = word.split("|")[0]
        name = word.removesuffix("...")
        if re.fullmatch(r"[A-Z_]*", name):
            if name not in PLACEHOLDERS:
                return None
            word = PLACEHOLDERS[name]
        words.append(word)
    return " ".join(words)


def main(page):
    failures = 0
    with tempfile.TemporaryDirectory() as tools:
        runner = Runner(Path(page), Path(tools))
        for code in read_code(page):
            try:
                runner.run_code(code)
            except Failure as failure:
                print(f"{page}:{code.line}: {failure}", file=sys.stderr)
                failures += 1
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
