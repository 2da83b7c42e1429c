"""Asking for one built-in tool, and reading its result. `_service.TASKS` lists the tools."""
