"""From a loaded source to one object with evidence.

```text
passages -> windows -> asking -> readings -> merge -> schema -> ground -> Extraction
```
"""
