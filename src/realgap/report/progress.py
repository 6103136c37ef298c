"""What a long job says while it works. It goes to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from realgap.report.render.terminal import plain, say


def tell(*paragraphs: str) -> None:
    print(*(plain(say(paragraph, hang=2)) for paragraph in paragraphs), sep="\n", file=sys.stderr)


@contextmanager
def progress_bar(title: str, done: int, total: int | None, *, shown: bool = True) -> Iterator[Callable[..., None]]:
    """A bar with the time left. Call what it gives with each step, or with a number of steps."""
    from rich import progress
    from rich.console import Console

    columns = title, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "left"
    # Rich's speed looks 30 seconds back by default, and one training may take longer than that.
    bar = progress.Progress(*columns, console=Console(stderr=True), disable=not shown, speed_estimate_period=86_400)
    with bar:
        task = bar.add_task(title, completed=done, total=total)
        yield lambda steps=1: bar.advance(task, steps)
