"""Measures what our libraries and their peers cost the client."""
