"""Merges the answers for windows that overlap into one answer for the document.

| File | Job |
| --- | --- |
| `positions.py` | Finds the words from which each value was read |
| `readings.py` | Makes a reading of an answer: a tree whose values know those words |
| `overlap.py` | Joins each reading to those before it |
| `alignment.py` | Pairs the rows that two windows read from the lines that they share |
| `duplicates.py` | Finds a row that a later window gives again from elsewhere in the document |
| `comparison.py` | Compares rows and values, for the three above |
| `voting.py` | Chooses one value for each field, and turns the merged reading into JSON |
"""
