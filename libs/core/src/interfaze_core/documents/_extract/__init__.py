"""Extraction: from a source to an object of the user's schema, with evidence for each field.

`Extractor` runs these steps on each source. `pipeline/` strings them together.

| Step | Where | What happens |
| --- | --- | --- |
| 1. Load | `pipeline/source.py` | The loader's stages, or `inputs.py`, give page models |
| 2. Classify | `pipeline/classification.py` | With `kinds`, the pages are split into documents |
| 3. Cut | `windows/` | A document too long for one request is cut into windows that overlap |
| 4. Ask | `asking/` | The model fills a relaxed schema from each window |
| 5. Merge | `merging/` | The windows' answers become one, without duplicate rows |
| 6. Check | `checking/` | The values are validated, then grounded, and doubts are listed |

The result is an `Extraction` (`extraction.py`). It keeps its source as an `Original`, and:

| For | Uses |
| --- | --- |
| `correct` | `corrections/` |
| `to_html` | `review/` |
| `to_dict`, `from_dict` and checkpoints | `record.py` |
| `write_jsonl` and `write_csv` | `writers.py` |

`schema/` serves every step: it reads the user's schema, and has the paths that name its fields.
Users' pickles name `original.py` and `writers.py`, so those two stay where they are.
"""
