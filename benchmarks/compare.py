"""Times Pinion beside JAX and torch.compile on a GPU, or beside OpenMP loops on a CPU, and checks that they agree."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from table import PEERS, Report, Row, Table


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    add = parser.add_argument
    add(
        "chosen",
        nargs="*",
        metavar="WORKLOAD",
        help="as for pinion-bench; by default all workloads",
    )
    add("--device", help="a type, an index or part of a name")
    add(
        "--runs",
        type=int,
        default=3,
        help="timed runs, of which the median is given (3)",
    )
    add("--scale", help="multiplies each side of the grids")
    add(
        "--frameworks",
        action=argparse.BooleanOptionalAction,
        help="time JAX and torch.compile; by default on a GPU",
    )
    add(
        "--jobs",
        type=int,
        default=2 * (os.cpu_count() or 1),
        help="workloads that the frameworks compile and hold in memory at once",
    )
    add("--json", type=Path, help="write the results to this file")
    add("--chart", type=Path, metavar="SVG", help="draw the ratios")
    add(
        "--from",
        dest="saved",
        type=Path,
        nargs="+",
        metavar="JSON",
        help="show saved results, and time nothing",
    )
    arguments = parser.parse_intermixed_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    return arguments


def run_pinion(arguments: argparse.Namespace) -> tuple[Report, bool]:
    """The report, and whether pinion-bench ended well."""
    command = [os.environ["PINION_BENCH"], *(arguments.chosen or ["workloads"])]
    for option in ("device", "runs", "scale"):
        if (value := getattr(arguments, option)) is not None:
            command += [f"--{option}", str(value)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.json")
        status = subprocess.run([*command, "--json", path], check=False).returncode
        if status < 0:
            print(f"pinion-bench was ended by signal {-status}", file=sys.stderr)
        if not path.exists():
            sys.exit(max(status, 1))
        return json.loads(path.read_text()), status == 0


def show(report: Report, peers: list[str], rows: Iterable[Row]) -> None:
    if "workloads" not in report:
        return
    table = Table(report, peers)
    print(table.heading(), flush=True)
    for row in rows:
        print(table.line(row), flush=True)
    print(*table.means(), sep="\n")


def peers_in(report: Report) -> list[str]:
    times = [
        row.get("microseconds_per_step", {}) for row in report.get("workloads", [])
    ]
    return [peer for peer in PEERS if any(peer in timed for timed in times)]


def measure(arguments: argparse.Namespace) -> tuple[Report, bool]:
    report, ended_well = run_pinion(arguments)
    rows, on_gpu = report.get("workloads", []), report["device_type"] == "gpu"

    def save() -> None:
        if arguments.json:
            arguments.json.write_text(json.dumps(report))

    def with_frameworks() -> Iterable[Row]:
        from peers import time_peers

        yield from (row for row in rows if "samples" not in row)
        timed = [row for row in rows if "samples" in row]
        for row in time_peers(timed, on_gpu, arguments.runs, arguments.jobs):
            save()
            yield row

    save()
    if on_gpu if arguments.frameworks is None else arguments.frameworks:
        show(report, ["jax", "torch", *peers_in(report)], with_frameworks())
    else:
        show(report, peers_in(report), rows)
    return report, ended_well and not any("error" in row for row in rows)


def main() -> int:
    arguments = parse_arguments()
    if arguments.saved:
        reports, passed = [json.loads(p.read_text()) for p in arguments.saved], True
        for report in reports:
            show(report, peers_in(report), report.get("workloads", []))
    else:
        report, passed = measure(arguments)
        reports = [report]
    if arguments.chart:
        from chart import write_chart

        write_chart(reports, arguments.chart)
    return 0 if passed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ImportError, json.JSONDecodeError) as error:
        sys.exit(f"scripts/bench: {error}")
