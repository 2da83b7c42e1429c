"""From a loaded source to an object with evidence for each document in it.

```text
work      pages -> sorting (with `kinds`) -> filling, for each document -> Packet of Extractions
filling   margins -> lines -> sizing -> windows -> asking -> readings -> merge -> schema -> doubts
correct   paths -> edits -> schema -> moves, in `corrections`
to_html   reopening (of a stored one) -> sheets -> review
to_dict   record, which names the schema by its label
```
"""
