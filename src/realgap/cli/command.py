"""A command that drops none of its options in silence."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from realgap.errors import RealgapError

_MODELS = ("--score", "--prediction", "--baseline", "--candidate")


class Command(TyperCommand):
    """Refuses a repeat of an option that takes one value, of which the parser would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            is_switch = getattr(option, "is_flag", False) and not option.secondary_opts
            if times > 1 and not option.multiple and not is_switch:
                raise RealgapError(_repeated(option.opts[0], times))
        return super().parse_args(ctx, args)


def _repeated(option: str, times: int) -> str:
    if option in _MODELS:
        return (
            f"{option} is given {times} times. Different models are never pooled: run the command once for each. "
            f"Only if the columns are seeds of one recipe, name them with one pattern, as in {option} 'seed_*'."
        )
    return f"{option} is given {times} times, and takes one value. Run the command once for each."
