"""Cuts a document into sliding windows: stretches that overlap, each small enough for a request.

| File | Job |
| --- | --- |
| `lines.py` | Turns the pages into one list of lines, and marks tables, headers and the opening |
| `window.py` | A range of those lines: its text, and how it is cut into smaller ranges |
| `sizing.py` | Chooses the size of the windows, from the model's limits and the schema |
"""
