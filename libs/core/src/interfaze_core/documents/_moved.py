"""Keeps importable the private modules that the pickles of versions 0.1 and 0.2 name."""

import sys

from ._run import recent
from ._sources import files
from ._tools import arguments

_NOW_AT = {"_files": files, "_recent": recent, "_tool_arguments": arguments}

for name, module in _NOW_AT.items():
    sys.modules[f"{__package__}.{name}"] = module
