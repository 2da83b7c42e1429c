"""Prints the table for the folder that is given."""

import argparse
import logging
from pathlib import Path

from . import __doc__ as method
from . import report

parser = argparse.ArgumentParser(description=method, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("folder", type=Path, help="where the data sets are")
logging.disable(logging.WARNING)  # The table counts the labels that do not fit their schema.
report(parser.parse_args().folder)
