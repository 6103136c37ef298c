"""Tables as the docs hold them."""

import argparse
from itertools import chain


def print_table(header, rows):
    """Floats are shares, and print as percentages."""

    def cell(value):
        if isinstance(value, float):
            return f"{100 * value:.1f}"
        return "-" if value is None else f"{value:,}" if isinstance(value, int) else value

    print()
    for row in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(map(cell, row)), "|", flush=True)


def main(description, *functions):
    """A command line that prints the tables asked for, or all."""
    tables, parser = {each.__name__: each for each in functions}, argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", default=list(tables), help=", ".join(tables))
    parser.add_argument("--scale", type=float, default=1, help="a factor on the number of replications")
    arguments = parser.parse_args()
    for name in arguments.tables:
        print(f"\n## {name}")
        tables[name](arguments.scale)
