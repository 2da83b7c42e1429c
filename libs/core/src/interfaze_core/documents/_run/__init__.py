"""The one stage that talks to the service: side by side, within the limits, past the cache."""
