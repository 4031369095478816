"""Writes synthetic job logs, in a style and at a pace that a seed chooses.

usage: write_log.py DIRECTORY COUNT

Each is named SCENARIO-SEED.log. Those whose names start with "stalled" must give a warning, and
each has a .stamp file with the time of its last progress. The others must give none.
"""
import json
import random
import sys
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from pathlib import Path

Events = list[tuple[float, str]]

STAMPS: list[Callable[[datetime, float], str]] = [
    lambda when, _: f"{when:%H:%M:%S}",
    lambda when, _: f"{when:%I:%M:%S %p}",
    lambda when, _: f"{when:%Y-%m-%dT%H:%M:%S.%fZ}",
    lambda when, _: f"{when:%Y-%m-%d %H:%M:%S,%f}"[:-3],
    lambda when, _: f"{when:%Y%m%d-%H:%M:%S}",
    lambda when, _: f"{when:%b %e %H:%M:%S}",
    lambda when, _: f"{when:%a %b %e %H:%M:%S}",
    lambda when, _: f"{when:%d/%b/%Y:%H:%M:%S}",
    lambda when, _: f"{when:%m/%d/%y %H:%M:%S}",
    lambda when, _: f"{when.timestamp():.3f}",
    lambda when, _: f"{when.timestamp() * 1000:.0f}",
    lambda _, elapsed: f"{elapsed:.3f}s",
]
LAYOUTS: list[Callable[[datetime, str, str], str]] = [
    lambda _, stamp, text: f"{stamp} {text}",
    lambda _, stamp, text: f"[{stamp}] INFO  [main] o.e.Runner - {text}",
    lambda _, stamp, text: f"> pod/job-7f9c [{stamp}] node4 job[3121]: {text}",
    lambda outer, stamp, text: f"[{outer:%Y-%m-%dT%H:%M:%SZ}] [{stamp}] {text}",
    lambda _, stamp, text: f"[2021-06-01T08:00:00.000Z] [{stamp}] {text}",
    lambda outer, stamp, text: json.dumps({"log": f"[{stamp}] {text}", "time": f"{outer:%FT%TZ}"}),
]
WITH_TOTAL = ["converted {n} of {total} files", "[{n}/{total}] building {word}",
              "{percent:.1f}% through, rate={gauge}", "Schritt {n}/{total}, Rest {gauge} s"]
WITHOUT_TOTAL = ["step {n} residual 0.{gauge}", "imported {rows:,} rows", "wrote part-{n}.dat"]
HEARTBEATS = ["worker is alive", "ping ok, rss={gauge}MB", "still here after {elapsed} seconds",
              "waiting [{minutes}m{seconds}s elapsed]", "tick {n}", "watchdog uptime={elapsed}"]


class Job:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.pace = self.dice.choice([2, 7, 45, 200])
        self.period = self.pace * self.dice.choice([2, 3, 10])
        self.steps = self.dice.randint(12, 40)
        self.stop = self.steps * self.pace
        self.end = self.stop + 30 * self.pace + 5 * self.period
        self.wording = self.dice.choice(WITH_TOTAL + WITHOUT_TOTAL)

    def word(self) -> str:
        return "".join(self.dice.choices("ghijklmnopqrstuvw", k=7))

    def progress(self, wording: str, start: float, steps: range, total: int) -> Events:
        return [(start + self.pace * (i + self.dice.uniform(0, 0.3)),
                 wording.format(n=n, total=total, percent=100 * n / total, rows=n * n * 997,
                                word=self.word(), gauge=self.dice.randint(100, 999)))
                for i, n in enumerate(steps)]

    def unfinished(self) -> Events:
        return self.progress(self.wording, 0, range(1, self.steps + 1), 3 * self.steps)

    def heartbeats(self) -> Events:
        wording = self.dice.choice(HEARTBEATS)
        return [(time, wording.format(n=n, elapsed=time, minutes=time // 60, seconds=time % 60,
                                      gauge=500 + n % 2 * self.dice.randint(1, 99)))
                for n, time in enumerate(range(self.period, self.end, self.period), 1)]

    def scenarios(self) -> dict[str, Events]:
        later = range(self.steps + 1, 3 * self.steps)
        phase = range(1, (self.end - self.stop) // self.pace + 1)
        moments = [float(self.stop + n * self.pace) for n in phase]
        return {
            "stalled": self.unfinished(),
            "stalled-killed": self.unfinished() + [(self.end, "Time limit reached, stopping")],
            "resumed": self.unfinished() + self.progress(self.wording, self.end, later, later.stop),
            "ended": self.unfinished() + [(self.end, "Bye")],
            "said-done": self.unfinished() + [(self.stop, "Import finished")],
            "complete": self.progress(WITH_TOTAL[0], 0, range(1, self.steps + 1), self.steps),
            "next-phase": self.unfinished() + self.progress("packed {n}", self.stop, phase, 1),
            "chatty-phase": self.unfinished() + [(at, f"link {self.word()}") for at in moments],
            "idle": [(n / 50, f"started listener {n}") for n in range(8)],
        }

    def write(self, path: Path, events: Events) -> None:
        stamp_of, layout = self.dice.choice(STAMPS), self.dice.choice(LAYOUTS)
        midnight = datetime(2023, 12, 31, 23, 59, 59, tzinfo=timezone.utc)
        start = midnight - timedelta(seconds=self.dice.uniform(0, self.end))

        def stamp(time: float) -> str:
            return stamp_of(start + timedelta(seconds=time), time)

        lines = [layout(start + timedelta(hours=5, seconds=time + 1), stamp(time), text)
                 for time, text in sorted(events + self.heartbeats())]
        path.write_text("\n".join(lines) + "\n")
        if path.name.startswith("stalled"):
            path.with_suffix(".stamp").write_text(stamp(events[self.steps - 1][0]))


def main() -> None:
    for seed in range(int(sys.argv[2])):
        job = Job(seed)
        for name, events in job.scenarios().items():
            job.write(Path(sys.argv[1], f"{name}-{seed}.log"), events)


main()
