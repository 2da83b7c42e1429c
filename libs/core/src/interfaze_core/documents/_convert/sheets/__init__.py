"""Workbooks: a table for each sheet. No formula is worked out: a cell has the value last saved."""
