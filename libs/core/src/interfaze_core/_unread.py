"""`unread_pages`."""

import warnings

from ._reply.events import Reply


def unread_pages(reply: Reply) -> list[int]:
    """Return the pages of a PDF that a reply's OCR lacks, and warn of them.

    It costs next to nothing for a reply with no PDF, so an integration can call it on each.

    Args:
        reply: That of a `Call`.
    """
    results = (entry.get("result") for entry in reply.precontext if isinstance(entry, dict))
    has_pages = any(isinstance(result, dict) and "total_pages" in result for result in results)
    if not (has_pages or '"total_pages"' in reply.text):
        return []
    from .results import get_results

    if pages := get_results(reply).unread_pages:
        warnings.warn(
            f"The answer may be incomplete: {len(pages)} of the PDF's pages, the first being page "
            f"{pages[0]}, are blank or were not read. To extract from every page, use "
            "interfaze_core.documents.Extractor.",
            stacklevel=2,
        )
    return pages
