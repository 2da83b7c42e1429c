"""What came of one source: an extraction for each document that it holds."""

from dataclasses import dataclass, field

from ...._cost import Usage
from ...._errors import SourceError
from ..._pipeline import may_be_mended
from ..extraction import Extraction


@dataclass(slots=True)
class Packet:
    """The outcome that a run accounts for. Without `kinds`, it has one extraction."""

    source: str
    extractions: list[Extraction]
    warnings: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    error: SourceError | None = None
    usage: Usage = field(default_factory=Usage)

    @classmethod
    def of(cls, source: str, extractions: list[Extraction]) -> "Packet":
        """Gather the warnings, the skipped files and the errors of a source's extractions."""
        warnings = dict.fromkeys(text for each in extractions for text in each.warnings)
        skipped = {name: why for each in extractions for name, why in each.skipped.items()}
        errors = [each.error for each in extractions if each.error]
        return cls(source, extractions, list(warnings), skipped, _combine_errors(source, errors))

    def results(self) -> list[Extraction]:
        """Return what the caller gets. The first has the usage, so that a sum counts it once."""
        if self.source in self.skipped:
            return []
        self.extractions[0].usage = self.usage
        return self.extractions


def _combine_errors(source: str, errors: list[SourceError]) -> SourceError | None:
    if len(errors) <= 1:
        return next(iter(errors), None)
    error = SourceError("\n".join(map(str, errors)), source=source)
    error.is_retryable = any(each.is_retryable for each in errors)
    # A bad document must not hide an outage.
    error.__cause__ = max(errors, key=may_be_mended).__cause__
    return error
