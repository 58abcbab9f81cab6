"""What a run has done so far, in a file that other processes read while it works."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from plugincompass.models.result import StepResult

PROGRESS_FILE = "progress.jsonl"


class Progress(BaseModel):
    activity: str = Field("", description="What the run last began to do.")
    steps: list[StepResult] = Field(default_factory=list, description="Those that have finished.")


def add_progress(folder: Path, news: Progress) -> None:
    # A full disk is reported by whatever needs it more. Text that is not Unicode is left out.
    with suppress(OSError, ValueError), (folder / PROGRESS_FILE).open("ab") as file:
        file.write(f"{news.model_dump_json()}\n".encode())


def read_progress(folder: Path) -> Progress:
    whole = Progress()
    with suppress(FileNotFoundError):
        for line in (folder / PROGRESS_FILE).read_bytes().splitlines():
            # The last line may be half written.
            with suppress(ValidationError):
                news = Progress.model_validate_json(line)
                whole.activity = news.activity or whole.activity
                whole.steps += news.steps
    return whole
