"""The figures in Prometheus's format."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from plugincompass.models.health import Health, Usage
from plugincompass.models.history import BUCKETS, Total

_COUNTERS = {
    "runs": ("Runs that have ended.", ["mode", "status"]),
    "verdicts": ("Verdicts by what the plugin registers.", ["plugin_type", "status"]),
    "fixes": ("Automatic fixes, by what the re-test showed.", ["outcome"]),
}
_HISTOGRAMS = {
    "queue_wait": "The wait for a lane.",
    "run_duration": "The duration of runs that gave a verdict.",
}
_GAUGES = {
    "lanes": ("lanes", "Runs that the host takes at once."),
    "lanes_in_use": ("lanes_in_use", "Runs in progress."),
    "queue_length": ("queue_length", "Runs that wait for a lane."),
    "disk_free": ("host_disk_free_bytes", "Free disk space on the host."),
    "memory_available": ("host_memory_available_bytes", "Available memory on the host."),
}


@dataclass
class Figures(Collector):
    totals: list[Total]
    health: Health
    usage: Usage | None

    def render(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        for name, (meaning, labels) in _COUNTERS.items():
            counter = CounterMetricFamily(f"plugincompass_{name}", meaning, labels=labels)
            for values, amount in self._amounts(name).items():
                counter.add_metric(values, amount)
            yield counter
        for name, meaning in _HISTOGRAMS.items():
            family = HistogramMetricFamily(
                f"plugincompass_{name}_seconds", meaning, labels=["mode"]
            )
            amounts = self._amounts(name)
            for mode in sorted({mode for mode, _ in amounts}):
                buckets = [(floatToGoString(b), amounts[mode, str(b)]) for b in BUCKETS]  # type: ignore[no-untyped-call]
                family.add_metric([mode], buckets, amounts[mode, "sum"])
            yield family
        yield GaugeMetricFamily("plugincompass_healthy", "1 if no check fails.", self.health.ok)
        checks = GaugeMetricFamily("plugincompass_check_failed", "1 if it fails.", labels=["check"])
        for check in self.health.checks:
            checks.add_metric([check.name], check.status == "failed")
        yield checks
        for field, (name, meaning) in _GAUGES.items() if self.usage else ():
            yield GaugeMetricFamily(f"plugincompass_{name}", meaning, getattr(self.usage, field))

    def _amounts(self, name: str) -> dict[tuple[str, ...], float]:
        return {total.labels: total.amount for total in self.totals if total.name == name}
