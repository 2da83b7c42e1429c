"""Prints the tables for the folder that is given."""

import argparse
from pathlib import Path

from . import __doc__ as method
from . import report

parser = argparse.ArgumentParser(description=method, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("folder", type=Path, help="where the data sets are")
report(parser.parse_args().folder)
