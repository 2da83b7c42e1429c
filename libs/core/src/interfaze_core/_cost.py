"""What requests used and cost, and a budget for them."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ._errors import BudgetExceededError, InvalidInputError
from ._service import PRICES
from ._usage import Meter, active_meters, metered

Prices = Mapping[str, tuple[float, float]]

_NO_TASK = "chat"
_MILLION = 1_000_000


@dataclass
class Usage:
    """What some requests used."""

    requests: int = 0
    """How many have ended, in whatever way. Each retry is one."""
    input_tokens: int = 0
    """As the service reported them, with the work of its built-in tools."""
    output_tokens: int = 0
    """The same, for what it generated."""
    cost: float | None = 0.0
    """An estimate in USD, or `None` if a model that was asked for has no price."""
    cache_hits: int = 0
    """How many requests were saved by `cache_dir`, or by an equal file in the same run."""
    unreported: int = 0
    """How many requests ended with no usage reported, and so add nothing to `cost`."""
    by_model: dict[str, "Usage"] = field(default_factory=dict, repr=False)
    """The requests by the model that was asked for."""
    by_task: dict[str, "Usage"] = field(default_factory=dict, repr=False)
    """The requests by their task. Those with none are under `"chat"`."""


class CostMeter(Meter):
    """Keeps a `Usage` up to date, at its own prices and those of the blocks around it."""

    def __init__(self, max_cost: float | None = None, prices: Prices | None = None) -> None:
        super().__init__()
        self.total = Usage()
        outer = [meter._prices for meter in active_meters() if isinstance(meter, CostMeter)]
        self._prices: Prices = {**(outer[-1] if outer else PRICES), **(prices or {})}
        self._max_cost = max_cost

    def before_request(self, model: str, task: str | None) -> None:
        """Refuse a request once the budget is spent, or if it could not be held to the budget."""
        if self._max_cost is None:
            return
        if model not in self._prices:
            raise BudgetExceededError(
                f"max_cost cannot be kept, because the model {model!r} has no price. Give "
                f"track_usage prices={{{model!r}: (input, output)}}, in USD for a million tokens."
            )
        if (spent := self.total.cost or 0) >= self._max_cost:
            raise BudgetExceededError(
                f"About USD {spent:.4f} is spent and max_cost is {self._max_cost:g}, "
                "so no more requests are sent."
            )

    def record(self, model: str, task: str | None, usage: dict[str, Any] | None) -> None:
        """Count a request that has ended."""
        input_tokens = usage["prompt_tokens"] if usage else 0
        output_tokens = usage["completion_tokens"] if usage else 0
        price = self._prices.get(model)
        with self._lock:
            for account in (
                self.total,
                self.total.by_model.setdefault(model, Usage()),
                self.total.by_task.setdefault(task or _NO_TASK, Usage()),
            ):
                account.requests += 1
                account.unreported += usage is None
                account.input_tokens += input_tokens
                account.output_tokens += output_tokens
                if price is None or account.cost is None:
                    account.cost = None
                else:
                    account.cost += (input_tokens * price[0] + output_tokens * price[1]) / _MILLION

    def record_cache_hit(self) -> None:
        """Count a request that was saved."""
        with self._lock:
            self.total.cache_hits += 1


@contextmanager
def track_usage(*, max_cost: float | None = None, prices: Prices | None = None) -> Iterator[Usage]:
    """Count every request that starts in the block. Blocks around it count them too.

    Args:
        max_cost: In USD. Once that much is spent, a new request raises `BudgetExceededError`.
        prices: For each model's name, the USD for a million input and a million output tokens.
            They go before the published ones, here and in the blocks inside.
    """
    if max_cost is not None and not _is_amount(max_cost):
        raise InvalidInputError(f"max_cost must be a number of USD, 0 or more, not {max_cost!r}.")
    if not isinstance(prices, Mapping | None) or not all(map(_is_price, (prices or {}).values())):
        raise InvalidInputError(
            "prices must give each model the USD for a million input and output tokens, "
            f"like {{'interfaze-1': (1.5, 3.5)}}, not {prices!r}."
        )
    meter = CostMeter(max_cost, prices)
    with metered(meter):
        yield meter.total


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and not math.isnan(value) and value >= 0


def _is_price(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2 and all(map(_is_amount, value))
