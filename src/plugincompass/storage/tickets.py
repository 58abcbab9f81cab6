"""Counts runs across processes: each holds a locked file, which is free once its run has died."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plugincompass.storage.locks import try_lock


@contextmanager
def holding_ticket(folder: Path, name: str) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{name}.draft"
    # Locked before it gets its name, or another run would take it for a dead one.
    with draft.open("wb") as file:
        try_lock(file)
        ticket = draft.rename(folder / f"{name}.ticket")
        try:
            yield ticket
        finally:
            ticket.unlink(missing_ok=True)


def live_tickets(folder: Path, before: str = "~") -> int:
    """Count the tickets that are still locked, and clear away those of killed runs."""
    count = 0
    for ticket in folder.glob("*.ticket"):
        if ticket.name < before:
            with suppress(FileNotFoundError), ticket.open("rb") as file:
                if try_lock(file, shared=True):
                    ticket.unlink()
                else:
                    count += 1
    return count
