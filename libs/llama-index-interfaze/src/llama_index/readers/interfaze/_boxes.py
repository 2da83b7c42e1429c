"""`TrimBoxes`."""

from collections.abc import Sequence
from typing import Any

from llama_index.core.schema import BaseNode, TransformComponent

from interfaze_core.documents import trim_boxes


class TrimBoxes(TransformComponent):
    """Leaves each node only the boxes of its own lines. Put it after the splitter."""

    __module__ = "llama_index.readers.interfaze"  # The path that pickles name.

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which it is serialized."""
        return "InterfazeTrimBoxes"

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> Sequence[BaseNode]:
        """Trim the `nodes` in place, and return them. Other arguments are ignored."""
        for node in nodes:
            node.metadata = trim_boxes(node.get_content(), node.metadata)
            # A node is stored with the metadata of its document and of its neighbours.
            for related in node.relationships.values():
                for link in related if isinstance(related, list) else [related]:
                    link.metadata = {k: v for k, v in link.metadata.items() if k != "boxes"}
        return nodes
