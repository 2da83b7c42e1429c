"""Checks the merged values against the schema and against the document.

| File | Job |
| --- | --- |
| `draft.py` | Validates the values, and finds the windows that a broken rule comes from |
| `evidence.py` | Grounds the values, and leaves the schema's defaults unchecked |
| `origins.py` | Finds what the windows gave for each field of the validated object |
| `doubts.py` | Lists the reasons for a person to look, the most serious first |
"""
