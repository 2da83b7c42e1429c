"""Small open engines behind the stand-in. They are not Interfaze, and are far weaker."""

import os

# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

THREADS = int(os.environ.get("OMP_NUM_THREADS", -1))
"""How many cores an engine uses, or -1 for all. On a busy machine, one is much faster."""
