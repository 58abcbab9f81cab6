"""The base of everything that users write: an unknown key is an error, never ignored."""

from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

_MOST_COMPLAINTS = 10


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @classmethod
    def _keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def _right_level(cls, key: object) -> str | None:
        for outer in StrictModel.__subclasses__():
            for name, field in outer.model_fields.items():
                inner = field.annotation
                if isinstance(inner, type) and issubclass(inner, StrictModel):
                    if outer is cls and key in inner._keys():
                        return f"it belongs inside '{name}'"
                    if inner is cls and key in outer._keys():
                        return f"it belongs beside '{name}', not inside it"
        return None

    @model_validator(mode="before")
    @classmethod
    def _name_nearest_key(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = cls._keys()
        for key in data:
            if key not in known:
                nearest = get_close_matches(str(key), known, n=1, cutoff=0.5)
                advice = f"did you mean '{nearest[0]}'?" if nearest else f"use {', '.join(known)}"
                advice = cls._right_level(key) or advice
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
