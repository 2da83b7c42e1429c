"""What a source's name and errors may show of its URL."""

from .._url_secrets import public_url, without_secrets

__all__ = ["public_url", "without_secrets"]
