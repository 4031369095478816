"""Runs triage again and again, short of memory in one way after another.

usage: starve.py sites LIBRARY ARGUMENT...   allocations fail, through programs/scarce_memory.c
       starve.py caps ARGUMENT...            the address space is capped

The outcome must be that of a run with enough, or status 2 and a message that blames memory.
"""

import re
import sys
from collections import defaultdict

from scene import PARTIAL, TROUBLE, Scene, rounds, sample

BLAMES_MEMORY = re.compile(r"memory|failed to map segment", re.IGNORECASE)
LOADER_FAILED = 127
KIBIBYTE = 1024


def judge(outcome, whole):
    if (outcome.status, outcome.stdout, outcome.changes) == (whole.status, whole.stdout,
                                                             whole.changes):
        return None
    if outcome.status != TROUBLE:
        return "the result is wrong"
    if not outcome.stderr.startswith("triage: ") or not BLAMES_MEMORY.search(outcome.stderr):
        return "the message does not give the cause"
    if "No problem found." in outcome.stdout and "No problem found." not in whole.stdout:
        return "it gives the all-clear"
    for path, now in outcome.changes.items():
        # A case holds whatever could be read.
        is_sound_case = isinstance(now, tuple) and now[0] == [("ok",)]
        if PARTIAL in path or not (is_sound_case or now == whole.changes.get(path, "absent")):
            return f"{path} is half-made"
    return None


def choose_sites(log):
    """The same number for each library, or SQLite's would crowd out the rest."""
    by_library = defaultdict(dict)
    for line in log.splitlines():
        site, library = line.split()
        by_library[library][site] = None
    return [(site, library) for library, sites in by_library.items()
            for site in sample(list(sites), rounds(3))]


def fail_sites(scene, library):
    preload = {"LD_PRELOAD": library, "SITE_LOG": str(scene.log)}
    whole = scene.run(**preload)
    assert whole.status in (0, 1), whole

    reached = 0
    for number, (site, caller) in enumerate(choose_sites(scene.log.read_text())):
        lasting = {"FAIL_REST": "1"} if number % 3 == 2 else {}
        scene.restore()
        outcome = scene.run(**preload, **lasting, FAIL_SITE=site)
        reached += site in scene.log.read_text()
        if problem := judge(outcome, whole):
            scene.complain(f"FAIL_SITE={site} {lasting} in {caller}", problem, outcome)
    assert reached > 0, "no allocation failed"
    return reached


def try_caps(scene):
    whole = scene.run()
    assert whole.status in (0, 1), whole

    def is_enough(kibibytes):
        scene.restore()
        outcome = scene.run(["prlimit", f"--as={kibibytes * KIBIBYTE}"])
        has_started = outcome.status != LOADER_FAILED
        if has_started and (problem := judge(outcome, whole)):
            scene.complain(f"a cap of {kibibytes} KiB", problem, outcome)
        return outcome.status == whole.status

    # More is not always better, so all the way to twice what first suffices is tried.
    least = enough = 8 * KIBIBYTE
    while not is_enough(enough):
        enough = enough * 2
    assert enough > least, "the cap had no effect"
    caps = sample(range(least, 2 * enough, 16), rounds(8))
    for cap in caps:
        is_enough(cap)
    return len(caps)


def main():
    if sys.argv[1] == "sites":
        scene = Scene(sys.argv[3:])
        count = fail_sites(scene, sys.argv[2])
    else:
        scene = Scene(sys.argv[2:])
        count = try_caps(scene)
    scene.restore()
    scene.end(f"{count} trials")


main()
