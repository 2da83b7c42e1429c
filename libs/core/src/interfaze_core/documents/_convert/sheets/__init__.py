"""Workbooks: a table for each sheet. No formula is worked out: a cell has the value last saved.

Each format's reader fills a `Sheet` (`sheet.py`), and `cells.py` turns each value into text.
"""
