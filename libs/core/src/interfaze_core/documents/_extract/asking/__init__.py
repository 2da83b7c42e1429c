"""Asks the model to fill a schema from a text.

| File | Job |
| --- | --- |
| `question.py` | One request: its prompt, its cache key, and what the cache keeps of its answer |
| `asker.py` | Asks about each window, and asks again if an answer is cut off, prose or invalid |
"""
