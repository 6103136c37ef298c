"""Tables as the docs hold them."""


def print_table(header, rows):
    """Floats are shares, and print as percentages."""

    def cell(value):
        if isinstance(value, float):
            return f"{100 * value:.1f}"
        return "-" if value is None else f"{value:,}" if isinstance(value, int) else value

    print()
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(cell, row)), "|", flush=True)
