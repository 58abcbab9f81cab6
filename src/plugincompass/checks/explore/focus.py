"""The part of an audit that led to a fault, by names that an edit of the plugin leaves as they are."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel

from plugincompass.checks.actions.action import Action


class Focus(BaseModel):
    labels: set[str] = set()
    checks: set[str] = set()

    @classmethod
    def on(cls, actions: Iterable[Action]) -> Self:
        named = [(action.label, action.check) for action in actions]
        return cls(labels={label for label, _ in named}, checks={check for _, check in named})

    def __or__(self, other: "Focus") -> "Focus":
        return Focus(labels=self.labels | other.labels, checks=self.checks | other.checks)

    def __contains__(self, action: Action) -> bool:
        return action.label in self.labels and (not action.change or action.check in self.checks)
