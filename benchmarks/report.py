"""Printing results as Markdown, and failing when a target is missed."""

import sys


def header(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def conclude(targets: dict[str, bool]) -> None:
    if missed := [target for target, is_met in targets.items() if not is_met]:
        sys.exit(f"Missed: {'; '.join(missed)}")
