"""Imports a contender's chat model. As a program, it prints the CPU time to import and build it."""

import importlib
import sys
import time

_CLASSES = {
    "ours": ("langchain_interfaze", "ChatInterfaze"),
    "stock": ("langchain_openai", "ChatOpenAI"),
    "vendor": ("interfaze_langchain", "ChatInterfaze"),
}


def chat_class(contender: str) -> type:
    module, name = _CLASSES[contender]
    return getattr(importlib.import_module(module), name)


if __name__ == "__main__":
    start = time.process_time()
    chat_class(sys.argv[1])(base_url=sys.argv[2], api_key="unused")
    print(time.process_time() - start)
