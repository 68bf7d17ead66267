"""Measurements, and how each stands against its target."""

import math
import statistics
from dataclasses import dataclass, field

from benchmarks.corpus.recorder import Json


@dataclass
class Series:
    """One contender's values, by kind of query. `wrong` counts the timed answers that missed, by kind."""

    name: str
    values: dict[str, list[float]] = field(default_factory=dict)
    wrong: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, *values: float) -> "Series":
        return cls(name, {"": list(values)})

    def add(self, kind: str, value: float, right: bool) -> None:
        self.values.setdefault(kind, []).append(value)
        if not right:
            self.wrong[kind] = self.wrong.get(kind, 0) + 1

    def summary(self) -> Json:
        ordered = sorted(value for values in self.values.values() for value in values)
        return {
            "name": self.name,
            "median": round(statistics.median(ordered), 2),
            "p95": round(ordered[math.ceil(0.95 * len(ordered)) - 1], 2),
            "runs": len(ordered),
            "wrong": self.wrong,
            "kinds": {kind: round(statistics.median(values), 2) for kind, values in self.values.items() if kind},
        }


def result(
    label: str, ours: Series, other: Series | None = None, at_most: float | None = None, unit: str = "ms"
) -> Json:
    """`at_most` bounds the ratio of medians, or our own median where there is nothing to compare with."""
    row: Json = {"label": label, "unit": unit, "ours": ours.summary()}
    figure = row["ours"]["median"]
    if other:
        row["other"] = other.summary()
        figure /= row["other"]["median"]
        row["ratio"] = round(figure, 3)
    if at_most:
        row |= {"at_most": at_most, "met": figure <= at_most and not ours.wrong}
    return row
