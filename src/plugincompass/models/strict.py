"""The base of everything that users write: an unknown key is an error, never ignored."""

from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

_MOST_COMPLAINTS = 10


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_nearest_key(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if key not in known:
                nearest = get_close_matches(str(key), known, n=1, cutoff=0.5)
                advice = f"did you mean '{nearest[0]}'?" if nearest else f"use {', '.join(known)}"
                raise ValueError(f"unknown key {str(key)[:80]!r}; {advice}")
        # Agents send null for what they mean to leave out.
        return {key: value for key, value in data.items() if value is not None}


def explain(error: ValidationError) -> str:
    """Say where each mistake is and what was given, without pydantic's links and type names."""
    complaints = []
    for mistake in error.errors()[:_MOST_COMPLAINTS]:
        place = "".join(
            f"[{part}]" if isinstance(part, int) else f".{part}" for part in mistake["loc"]
        ).lstrip(".")
        text = mistake["msg"].removeprefix("Value error, ")
        if isinstance(mistake["input"], str | int | float):
            text += f" (got {str(mistake['input'])[:80]!r})"
        complaints.append(f"{place}: {text}" if place else text)
    return "; ".join(complaints).rstrip(".") + ("" if complaints[-1].endswith("?") else ".")
