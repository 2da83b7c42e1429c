"""An independent LangChain and LangGraph integration for Interfaze."""

from ._chat.model import ChatInterfaze

__all__ = ["ChatInterfaze"]
