"""Choosing one of the tables in a database, a zip archive or a JSON file."""

from collections.abc import Callable, Sequence

from explorer.formats.fixable import FixableError
from explorer.formats.receipt import Fix, Receipt, cited, listed

_MAX_LINKS = 30


def choose_table(names: Sequence[str], size: Callable[[str], int], receipt: Receipt) -> str:
    """The table that the user named, or else the largest."""
    wanted = receipt.options.table
    receipt.guesses |= {"tables": tuple(names), "table": wanted}
    if wanted:
        found = wanted if wanted in names else {n.casefold(): n for n in names}.get(wanted.casefold())
        if found is None:
            cause = f"There is no table {cited(wanted)}. Choose one of {listed(names, 12)} (--table)"
            raise FixableError(cause, *_links(names[:3]))
        return found
    chosen = receipt.guesses["table"] = max(names, key=size) if len(names) > 1 else names[0]
    if others := [name for name in names if name != chosen]:
        receipt.add(f"Read {cited(chosen)}, the largest of {len(names):,} tables", *_links(others))
    return chosen


def _links(names: Sequence[str]) -> list[Fix]:
    return [Fix(f"Read {cited(name)}", "table", name) for name in names[:_MAX_LINKS]]
