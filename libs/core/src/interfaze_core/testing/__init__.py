"""A local stand-in for Interfaze, for tests that need no key and make no bill.

It is built from public descriptions of the service. It shares no code with the client, so that a
mistake in one cannot hide the same mistake in the other.
"""

from ._script import FakeError, FakeRaw, FakeReply, FakeRequest, FakeToolCall
from ._server import FakeInterfaze

__all__ = ["FakeError", "FakeInterfaze", "FakeRaw", "FakeReply", "FakeRequest", "FakeToolCall"]

# So that pickles name this package, and no private module.
for _class in (FakeError, FakeInterfaze, FakeRaw, FakeReply, FakeRequest, FakeToolCall):
    _class.__module__ = __name__
