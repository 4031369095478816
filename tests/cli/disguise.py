"""Writes a text as logs, mail and web pages would carry it.

usage: disguise.py FILE DIRECTORY ROUNDS

Each layer alone, and ROUNDS seeded stacks of them. A file's name lists its layers. NAME.lines has,
for each line of FILE, its number in NAME.txt.
"""

import csv
import html
import io
import json
import random
import sys
import uuid
from pathlib import Path
from typing import Callable, Optional

# A line's text, and the lines of the original that it holds.
Line = tuple[str, list[int]]
Layer = Callable[[list[Line], random.Random], list[Line]]

PROSE = ["Hello, the nightly run hung again.", "", "Any idea? #1 suspect is the <new> pool & co."]


def added(*texts: str) -> list[Line]:
    return [(text, []) for text in texts]


def each(change: Callable[[str], str]) -> Layer:
    return lambda lines, _: [(change(text), held) for text, held in lines]


def prefixed(prefix: Callable[[int, random.Random], str]) -> Layer:
    return lambda lines, chance: [(prefix(n, chance) + text, held)
                                  for n, (text, held) in enumerate(lines)]


def clock(n: int) -> str:
    """It passes midnight."""
    seconds = 86390 + n // 3
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def around(before: list[str], after: list[str]) -> Layer:
    return lambda lines, _: added(*before) + lines + added(*after)


def interleaved(tag: Callable[[int], str]) -> Layer:
    def layer(lines: list[Line], chance: random.Random) -> list[Line]:
        mixed: list[Line] = []
        for text, held in lines:
            while chance.random() < 0.4:
                mixed += added(tag(chance.choice([0, 2, 11])) + chance.choice(PROSE))
            mixed.append((tag(1) + text, held))
        return mixed
    return layer


def fence_on_first_line(lines: list[Line], _: random.Random) -> list[Line]:
    return added(*PROSE) + [("```" + lines[0][0], lines[0][1])] + lines[1:] + added("```")


def html_page(lines: list[Line], _: random.Random) -> list[Line]:
    escaped = [(html.escape(text), held) for text, held in lines]
    escaped[0] = ("<pre><code class='text'>" + escaped[0][0], escaped[0][1])
    return added("<html><body><p>It hung.</p>") + escaped + added("</code></pre></body></html>")


def one_line(record: Callable[[list[str]], str], before: list[str], after: list[str]) -> Layer:
    def layer(lines: list[Line], _: random.Random) -> list[Line]:
        folded = record([text for text, _ in lines]), [n for _, held in lines for n in held]
        return added(*before) + [folded] + added(*after)
    return layer


def indented_events(lines: list[Line], _: random.Random) -> list[Line]:
    events = added("[")
    for number, (text, held) in enumerate(lines):
        events += added("  {", f'    "timestamp": {1714557600000 + number},')
        events += [(f'    "message": {json.dumps(text)}', held)] + added("  },")
    return events + added("  {}", "]")


def csv_row(text: str) -> str:
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow(["2024-05-01T10:00:00.123Z", "db7", text])
    return row.getvalue()


LAYERS: dict[str, Layer] = {
    "iso": prefixed(lambda n, chance: f"2024-05-01T{clock(n)}.{chance.randrange(10**7):07}Z "),
    "bracketed": prefixed(lambda n, _: f"[2024-05-01T{clock(n)}.{n % 1000:03}Z] "),
    "clock": prefixed(lambda n, _: f"{clock(n)}  "),
    "harness": prefixed(lambda n, _: f"GDB OUT {clock(n)},{n % 1000:03} - "),
    "syslog": prefixed(lambda n, _: f"{'Apr 30' if n < 30 else 'May  1'} {clock(n)} db7 jvm[8]: "),
    "elapsed": prefixed(lambda n, _: f"[{9.9 + n / 50:10.6f}] "),
    "buildkit": prefixed(lambda n, _: f"#12 {99.5 + n / 90:#.4g} "),
    "uuid": prefixed(lambda _, chance: f"{uuid.UUID(int=chance.getrandbits(128))} "),
    "levels": prefixed(lambda _, chance: f"[{chance.choice(['INFO', 'WARN', 'ERROR'])}] "),
    "numbered": prefixed(lambda n, _: f"{n + 1:6}\t"),
    "mail": prefixed(lambda *_: "> "),
    "indented": prefixed(lambda *_: "    "),
    "ranks": interleaved(lambda rank: f"[1,{rank}]<stdout>:"),
    "slurm": interleaved(lambda rank: f"{rank:2}: "),
    "pods": interleaved(lambda pod: f"[pod/web-7d4b9c-x{pod}kq/app] "),
    "compose": interleaved(lambda service: f"\x1b[3{service % 7}mworker_{service}  |\x1b[0m "),
    "colour": each(lambda text: f"\x1b[1;31m{text}\x1b[0m\x1b[K"),
    "nbsp": each(lambda text: text.replace(" ", "\xa0")),
    "spaced": lambda lines, _: [line for old in lines for line in (old, ("", []))],
    "prose": around(PROSE, PROSE),
    "markdown": around(PROSE + ["```text"], ["```"] + PROSE),
    "fence": fence_on_first_line,
    "jira": around(["h2. The dump", "{code:java}"], ["{code}"]),
    "html": html_page,
    "breaks": each(lambda text: html.escape(text).replace("  ", "&nbsp; ") + "<br/>"),
    "json": each(lambda text: json.dumps({"log": text + "\n", "stream": "stderr", "time": "now"})),
    "folded": one_line(lambda texts: json.dumps({"level": "warn", "msg": "\n".join(texts)}),
                       PROSE, []),
    "attached": one_line(lambda texts: json.dumps({"msg": "Hung", "trace": "\n".join(texts)}),
                         [], []),
    "array": one_line(lambda texts: json.dumps([{"at": 1, "message": text} for text in texts]),
                      [], []),
    "document": one_line(lambda texts: '  "body": ' + json.dumps("\r\n".join(texts)),
                         ["{", '  "title": "It hangs",'], ["}"]),
    "events": indented_events,
    "logfmt": each(lambda text: f'time="10:00:00" level=info msg={json.dumps(text)} pid=7'),
}

# A table is exported last, so nothing goes around it.
OUTERMOST: dict[str, Layer] = {"csv": each(csv_row)}

# A name, a codec, a line end, and what comes first.
ENCODINGS = [
    ("utf8", "utf-8", "\n", ""), ("crlf", "utf-8", "\r\n", ""), ("cr", "utf-8", "\r", ""),
    ("bom", "utf-8", "\r\n", "\ufeff"), ("latin1", "latin-1", "\n", ""),
    ("utf16", "utf-16-le", "\r\n", "\ufeff"), ("utf16le", "utf-16-le", "\r", ""),
    ("utf16be", "utf-16-be", "\n", ""), ("ebcdic", "cp037", "\n", ""), ("zos", "cp037", "\x85", ""),
]


def write(lines: list[Line], directory: Path, names: list[str], chance: random.Random,
          encoding: Optional[tuple[str, str, str, str]] = None) -> None:
    for name in names:
        lines = (LAYERS | OUTERMOST)[name](lines, chance)
    label, codec, end, mark = encoding or ENCODINGS[0]
    stem = "+".join(names + [label])
    text = mark + "".join(text + end for text, _ in lines)
    (directory / f"{stem}.txt").write_bytes(text.encode(codec))
    numbers = [number + 1 for number, (_, held) in enumerate(lines) for _ in held]
    (directory / f"{stem}.lines").write_text(json.dumps(numbers))


def main() -> None:
    texts = Path(sys.argv[1]).read_text().splitlines()
    lines = [(text, [number]) for number, text in enumerate(texts)]
    directory = Path(sys.argv[2])
    chance = random.Random(1)
    for name in LAYERS | OUTERMOST:
        write(lines, directory, [name], chance)
    for encoding in ENCODINGS:
        write(lines, directory, [], chance, encoding)
    for _ in range(int(sys.argv[3])):
        names = chance.sample(sorted(LAYERS), chance.randint(2, 4))
        write(lines, directory, names, chance, chance.choice(ENCODINGS))


if __name__ == "__main__":
    main()
