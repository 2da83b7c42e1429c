"""Finds where to cut sound, so that no word is cut."""

from array import array
from collections.abc import Iterable
from itertools import accumulate

from ..._media.sound import RATE, SAMPLE_BYTES

# In samples. A pause is looked for in this much sound before the latest possible cut.
_LONGEST_SEARCH = 90 * RATE
# Loudness is measured in steps of 20 ms.
_STEP = RATE // 50
# Steps to each side, and their weight. The narrow reach keeps a cut out of a word, and the wider
# ones prefer the pause after a sentence to the gap before a consonant.
_REACHES = ((2, 8), (8, 2), (25, 1))


def boundaries(blocks: Iterable[tuple[int, bytes]], most: int) -> list[int]:
    """Return the positions from the start to the end that leave at most `most` samples between.

    Only the stretch that is searched for the next pause is held.
    """
    found, end, held = [0], 0, bytearray()
    search = min(most // 2, _LONGEST_SEARCH)
    for position, samples in blocks:
        end = position + len(samples) // SAMPLE_BYTES
        held += samples
        while True:
            first = found[-1] + most - search
            # Drop what lies before `first`, where the search for the next pause starts.
            needed = max(0, end - first) * SAMPLE_BYTES
            del held[: max(0, len(held) - needed)]
            if end <= found[-1] + most:
                break
            found.append(first + _quietest(array("h", held[: search * SAMPLE_BYTES])))
    return [*found, end]


def _quietest(samples: "array[int]") -> int:
    """Return the offset of the quietest place, by moving averages of the peak-to-peak level."""
    steps = (samples[at : at + _STEP] for at in range(0, len(samples), _STEP))
    totals = [0, *accumulate(max(step) - min(step) for step in steps)]
    count = len(totals) - 1

    def loudness(at: int) -> float:
        spans = ((max(0, at - by), min(count, at + by), weight) for by, weight in _REACHES)
        return sum(
            weight * (totals[end] - totals[start]) / (end - start) for start, end, weight in spans
        )

    # What lies beyond the edges is not known. Of equally quiet places, the last is taken.
    margin = min(count // 4, _REACHES[-1][0])
    return min(range(count - margin, margin, -1), key=loudness) * _STEP
