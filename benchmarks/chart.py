"""Draws the ratios to the peers as bars, with a panel for each device."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from table import Report, speed_up


def ratios_of(report: Report) -> dict[str, float]:
    rows = report.get("workloads", [])
    return {row["name"]: ratio for row in rows if (ratio := speed_up(row))}


def draw_panel(axes: Any, report: Report, names: list[str]) -> None:
    ratios = ratios_of(report)
    on_cpu = report["device_type"] == "cpu"
    bars = axes.barh(
        [names.index(name) for name in ratios],
        list(ratios.values()),
        color="#d98a3d" if on_cpu else "#3d76b8",
    )
    axes.bar_label(bars, fmt="%.1f×", padding=3)
    axes.axvline(1, color="#444444", linewidth=0.8, zorder=0)
    axes.margins(x=0.12, y=0.02)
    axes.set_title(report["device"], fontsize=10)
    peer = "an OpenMP loop" if on_cpu else "the faster of JAX and torch.compile"
    axes.set_xlabel(f"Speed-up over {peer}")
    axes.spines[["top", "right"]].set_visible(False)


def write_chart(reports: Sequence[Report], path: Path) -> None:
    names = list(dict.fromkeys(n for report in reports for n in ratios_of(report)))
    size = (1.5 + 4 * len(reports), 1 + 0.27 * len(names))
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(1, len(reports), sharey=True, squeeze=False)[0]
    for axes, report in zip(panels, reports):
        draw_panel(axes, report, names)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].invert_yaxis()
    # The same figures give the same file, with its text as text.
    with matplotlib.rc_context({"svg.hashsalt": "pinion", "svg.fonttype": "none"}):
        figure.savefig(path, format="svg", metadata={"Date": None})
