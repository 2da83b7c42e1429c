"""The reply decoder: from bytes to events. Nothing here does I/O."""
