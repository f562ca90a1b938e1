"""Compares the interpreter's result for each operator case with NumPy and SciPy."""

import argparse
import json
import math
import string
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import references_filters
import references_shapes
import scipy
from scipy import fft, linalg, ndimage, signal

# What a case's reference may name, beside its inputs.
NAMES = {
    **vars(references_shapes),
    **vars(references_filters),
    "np": np,
    "scipy": scipy,
    "fft": fft,
    "linalg": linalg,
    "ndimage": ndimage,
    "signal": signal,
}


def read_array(numbers: bytes, place: dict[str, Any]) -> np.ndarray:
    element = "uint8" if place["element"] == "color" else place["element"]
    flat = np.frombuffer(numbers, element, math.prod(place["shape"]), place["offset"])
    return flat.reshape(place["shape"]).copy()


def real_numbers(array: np.ndarray) -> np.ndarray:
    if np.iscomplexobj(array):
        array = np.stack([array.real, array.imag], axis=-1)
    return array.astype(np.float64)


def difference(got: np.ndarray, expected: np.ndarray, tolerance: float) -> str | None:
    """How `got` departs from `expected`, which is first rounded to a float result's element."""
    if got.shape != expected.shape:
        return f"the shape {got.shape} is not {expected.shape}"
    if np.iscomplexobj(expected) and not np.iscomplexobj(got):
        return "the reference is complex"
    if np.issubdtype(got.dtype, np.inexact):
        expected = expected.astype(got.dtype)
    got, expected = real_numbers(got), real_numbers(expected)
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    both_nan = np.isnan(got) & np.isnan(expected)
    close = np.abs(got - expected) <= tolerance * largest
    wrong = np.argwhere(~((got == expected) | both_nan | close))
    if len(wrong) == 0:
        return None
    at = tuple(wrong[0])
    return f"{len(wrong)} of {got.size} differ; at {at}, {got[at]!r} is not {expected[at]!r}"


def failure(case: dict[str, Any], numbers: bytes) -> str | None:
    if "error" in case:
        return str(case["error"])
    inputs = [read_array(numbers, place) for place in case["inputs"]]
    names = NAMES | dict(zip(string.ascii_lowercase, inputs, strict=False))
    try:
        expected = np.asarray(eval(case["reference"], names))
    except Exception as error:  # noqa: BLE001 (one bad reference must not hide the other cases)
        return f"the reference raised {error!r}"
    return difference(read_array(numbers, case["result"]), expected, case["tolerance"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built operator_results")
    parser.add_argument(
        "filter", nargs="?", default="", help="a part of the cases' names"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([arguments.program, folder, arguments.filter], check=True)
        cases = json.loads(Path(folder, "index.json").read_text())
        numbers = Path(folder, "numbers.bin").read_bytes()

    uses = Counter(case["name"] for case in cases)
    failures = [f"{name}: the name of {n} cases" for name, n in uses.items() if n > 1]
    failures += [
        f"{name}: defined in both modules of references"
        for name, value in vars(references_shapes).items()
        if not name.startswith("__") and NAMES[name] is not value
    ]
    with np.errstate(all="ignore"):
        for case in cases:
            if reason := failure(case, numbers):
                failures.append(f"{case['name']}: {reason}  [{case['reference']}]")
    print(*failures, f"{len(cases)} cases, {len(failures)} failures", sep="\n")
    return 0 if cases and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
