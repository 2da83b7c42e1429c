"""`Extraction.correct`: applies a person's corrections. Nothing is sent.

| File | Job |
| --- | --- |
| `edits.py` | Checks the paths that were given, and makes the changes in JSON |
| `unknown_keys.py` | Finds misspelt keys in a whole row that was given |
| `row_tracking.py` | Finds each row's new index, after rows were removed or sorted |
| `correction.py` | Validates the changed values, and carries the evidence and the doubts over |
"""
