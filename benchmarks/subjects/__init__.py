"""What is measured, in one module for each interface.

Each has `model(contender, url)`, and workloads that take the model and a size. A workload prepares
its input and returns the function to measure, which checks the answer. Contenders are imported
late, as no environment has them all.
"""

from collections.abc import Callable

from pydantic import BaseModel

Job = Callable[[], None]
MODEL = "interfaze-1"
WORD = " word"


def turns(characters: int) -> list[tuple[str, str]]:
    """Return the roles and texts of a history of 200 messages."""
    text = ("A sentence of ordinary length, as in a support chat. " * characters)[:characters]
    earlier = [("assistant" if number % 2 else "user", text) for number in range(1, 200)]
    return [*earlier, ("user", "words 1")]


class Items(BaseModel):
    items: list[str]
