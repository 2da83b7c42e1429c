"""Strings the steps of an extraction together. Each function is a `Work`, and sends nothing itself.

| File | Job |
| --- | --- |
| `source.py` | Loads one source, and extracts from each document in it |
| `classification.py` | Splits a mixed packet into documents, and gives each its kind |
| `document.py` | Takes one document through windows, asking, merging and checking |
| `packet.py` | Gathers a source's extractions into the outcome that a run accounts for |
"""
