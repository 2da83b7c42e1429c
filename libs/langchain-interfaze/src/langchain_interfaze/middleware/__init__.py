"""Middleware that brings Interfaze's reading and guards to an agent on any model."""

try:
    import langchain.agents.middleware  # noqa: F401
except ImportError as error:
    raise ImportError(
        "The middleware needs langchain. It comes with the extra langchain-interfaze[middleware]. "
        'Run: pip install "langchain>=1.7,<2"'
    ) from error

from ._attachments import InterfazeAttachmentMiddleware
from ._guard import InterfazeGuardMiddleware

__all__ = ["InterfazeAttachmentMiddleware", "InterfazeGuardMiddleware"]
