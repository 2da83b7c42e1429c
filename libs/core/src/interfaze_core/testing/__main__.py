"""Runs the stand-in until it is interrupted."""

import argparse
import contextlib
import threading

from ._server import FakeInterfaze


def main() -> None:
    """Serve canned replies on the port that the command line gives."""
    parser = argparse.ArgumentParser(
        prog="python -m interfaze_core.testing",
        description="Serve canned Interfaze replies on loopback.",
    )
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--dialect", choices=("hosted", "lite"), default="hosted")
    parser.add_argument("--api-key", help="refuse any other key")
    args = parser.parse_args()
    fake = FakeInterfaze(dialect=args.dialect, api_key=args.api_key, port=args.port, record=False)
    try:
        with fake, contextlib.suppress(KeyboardInterrupt):
            print(f"INTERFAZE_BASE_URL={fake.base_url}", flush=True)
            threading.Event().wait()
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {args.port}: {error}")


if __name__ == "__main__":
    main()
