"""Sets up every engine ahead of its first use: `python -m engines`."""

import sys

from . import embeddings, language, speech, voice
from .errors import SetupError

try:
    for engine in (language, speech, embeddings, voice):
        engine.prepare()
except SetupError as error:
    sys.exit(str(error))
