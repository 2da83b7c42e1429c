"""The stand-in's account of its requests, to hold against `track_usage`.

Each request is one of three kinds, which the stand-in decides as it answers:

- reported: billed, and its usage is sent whole, even if the answer is then of no use;
- lost: billed, but the response is cut or spoilt before its usage;
- refused: an HTTP error, which is not billed.

The tracked tokens must be all the billed ones less those of the lost requests, and `unreported`
must be the number of lost and refused ones. A call that its consumer leaves is in neither account,
since chance decides whether its request reaches the stand-in.
"""

import threading
from collections import Counter


class Bill:
    def __init__(self):
        self.counts = Counter()
        self._lock = threading.Lock()

    def add(self, kind, usage):
        with self._lock:
            self.counts[kind] += 1
            self.counts[f"{kind} input"] += usage["prompt_tokens"]
            self.counts[f"{kind} output"] += usage["completion_tokens"]


def tracked(usage):
    names = ("requests", "unreported", "input_tokens", "output_tokens")
    return Counter({name: getattr(usage, name) for name in names})


def to_be_tracked(counts):
    counts = Counter(counts)
    return Counter(
        requests=counts["reported"] + counts["lost"] + counts["refused"],
        unreported=counts["lost"] + counts["refused"],
        input_tokens=counts["reported input"],
        output_tokens=counts["reported output"],
    )
