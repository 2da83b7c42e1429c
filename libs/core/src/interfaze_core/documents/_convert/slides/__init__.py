"""Presentations: a page for each slide, with its notes and comments."""
