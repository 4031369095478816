"""Holds the output that a page shows against what a command printed."""

import re

OMISSION = "..."

# What differs from one build or run of a test program to the next.
VARYING = [
    (r"0x[0-9a-fA-F]+", "ADDRESS"),
    (r"\b(thread|process|pid|[Tt]hread id) \d+", r"\1 ID"),
    (r"\[\d+\]", "[ID]"),
    (r"\b\d[\d.]* (ms|s|min|h)\b", "TIME"),
    (r"\br\d\d?\b", "REGISTER"),
    (r"\btimer \d+", "timer ID"),
    (r"(\.[chS]):\d+", r"\1:LINE"),
    (r"(?<=SigQ: )\d+|\d+(?= of the user's signal quota)", "SIGNALS"),
]


def normalise(text, varies):
    """A page may wrap and align its lines as it likes."""
    text = " ".join(text.split())
    for pattern, mask in VARYING if varies else []:
        text = re.sub(pattern, mask, text)
    return text


def find_mismatch(shown, printed, varies):
    """The first part of `shown` that was not printed in its place, or None."""
    printed = normalise(printed, varies)
    first, *others = [part.strip() for part in normalise(shown, varies).split(OMISSION)]
    if not others:
        return None if printed == first else first
    if not printed.startswith(first):
        return first

    position = len(first)
    for part in others:
        position = printed.find(part, position)
        if position < 0:
            return part
        position += len(part)
    return None if printed.endswith(others[-1]) else others[-1]
