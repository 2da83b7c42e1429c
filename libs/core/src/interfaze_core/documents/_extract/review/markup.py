"""Text for the review page. All of a user's goes through `escaped`."""

import html

from ...._json import well_formed


def escaped(value: object) -> str:
    """Return text for an element or an attribute. It is ASCII, to be written in any encoding."""
    text = html.escape(well_formed(str(value)).replace("\0", ""))
    return text.encode("ascii", "xmlcharrefreplace").decode()


def clock(seconds: float) -> str:
    """Return a time in a recording, such as `1:05`."""
    return "{}:{:02}".format(*divmod(int(seconds), 60))
