"""Ratios to the peers, from the rows of pinion-bench's JSON file, and their table."""

import math
import statistics
from typing import Any

Report = dict[str, Any]
Row = dict[str, Any]

PEERS = {"jax": "JAX", "torch": "PyTorch", "openmp": "OpenMP"}
# The geometric means that we aim for.
GROUP_TARGETS = {("core", "gpu"): 2.7, ("core", "cpu"): 1.7, ("further", "gpu"): 2.0}
# Million cell updates a second that FluidX3D publishes for an H100.
FLUIDX3D = 17_602


def speed_up(row: Row) -> float | None:
    """Over the faster peer. A row that failed has none."""
    times = row.get("microseconds_per_step", {})
    peers = [times[peer] for peer in PEERS if peer in times]
    return min(peers) / times["pinion"] if peers and "error" not in row else None


def cell(value: float | None, form: str, unit: str = "") -> str:
    return f"{format(value, form) + unit if value else '-':>10}"


class Table:
    def __init__(self, report: Report, peers: list[str]) -> None:
        self.report, self.peers = report, peers
        copy = report.get("operators", [{}])[0]
        self.copy_rate: float | None = copy.get("gigabytes_per_second")

    def heading(self) -> str:
        names = ["Pinion", *map(PEERS.get, self.peers), "ratio", "target", "roofline"]
        columns = "".join(f"{name:>10}" for name in names)
        return (
            f"\n{self.report['device']}: microseconds a step\n"
            "The roofline is one pass a step at the copy's rate "
            f"({cell(self.copy_rate, '.0f').strip()} GB/s); fusion through time passes 100%.\n"
            f"{'workload':17}{'size':>12}{columns}"
        )

    def line(self, row: Row) -> str:
        text = f"{row['name']:17}"
        if times := row.get("microseconds_per_step"):
            ratio, own = speed_up(row), times["pinion"]
            rate = row["one_pass_bytes"] / own / 1e3
            text += f"{'x'.join(map(str, row['shape'])):>12}"
            text += "".join(cell(times.get(k), ".2f") for k in ["pinion", *self.peers])
            text += cell(ratio, ".2f", "x") + cell(row["target"], ".1f", "x")
            text += cell(self.copy_rate and rate / self.copy_rate, ".0%")
            if ratio and ratio < row["target"]:
                text += "  below target"
            if row["model"] == "d3q19":
                text += f"  {math.prod(row['shape']) / own:,.0f} million cells/s"
                if self.report["device_type"] == "gpu":
                    text += f" (FluidX3D on an H100: {FLUIDX3D:,})"
        return text + (f"  FAILED: {row['error']}" if "error" in row else "")

    def means(self) -> list[str]:
        lines = []
        for group in ("core", "further"):
            rows = [r for r in self.report["workloads"] if r.get("group") == group]
            if ratios := list(filter(None, map(speed_up, rows))):
                target = GROUP_TARGETS.get((group, self.report["device_type"]))
                label = f"geometric mean of {len(ratios)} {group}"
                lines.append(
                    f"{label:{39 + 10 * len(self.peers)}}"
                    + cell(statistics.geometric_mean(ratios), ".2f", "x")
                    + cell(target, ".1f", "x")
                )
        return lines
