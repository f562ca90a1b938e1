"""Times JAX and torch.compile on the workloads in pinion-bench's JSON file, on a GPU.

Every timed run is checked against sampled cells of Pinion's result.
"""

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
State = Sequence[Array]
Shift = Callable[[Array, int, int], Array]

RUNS = 5


def laplacian(shift: Shift, a: Array) -> Array:
    return (
        (shift(a, 1, 0) + shift(a, -1, 0)) + (shift(a, 1, 1) + shift(a, -1, 1)) - 4 * a
    )


def heat(shift: Shift, u: Array) -> State:
    return (u + 0.2 * laplacian(shift, u),)


def gray_scott(shift: Shift, u: Array, v: Array) -> State:
    reaction = u * v * v
    return (
        u + 0.16 * laplacian(shift, u) - reaction + 0.035 * (1 - u),
        v + 0.08 * laplacian(shift, v) + reaction - 0.1 * v,
    )


MODELS: dict[str, Callable[..., State]] = {"heat": heat, "gray_scott": gray_scott}


@dataclass
class Workload:
    """One entry of the JSON file."""

    entry: dict[str, Any]

    def initial_state(self) -> State:
        """The values of initial_values in workloads.cpp."""
        shape = (self.entry["fields"], *self.entry["shape"])
        bits = np.arange(np.prod(shape), dtype=np.uint32) * np.uint32(0x9E3779B1)
        bits = (bits ^ (bits >> 15)) * np.uint32(0x85EBCA6B)
        uniform = ((bits ^ (bits >> 13)) >> 8).astype(np.float32) / np.float32(2**24)
        return tuple((np.float32(0.2) + np.float32(0.3) * uniform).reshape(shape))

    def step(self, roll: Shift, clamped_shift: Shift) -> Callable[..., State]:
        shift = roll if self.entry["wraps"] else clamped_shift
        return partial(MODELS[self.entry["model"]], shift)

    def check(self, state: State) -> None:
        """The peers round differently, so they may be off by a little of the field's spread."""
        fields, positions, values = map(np.array, zip(*self.entry["samples"]))
        for number, field in enumerate(state):
            expected = values[fields == number]
            got = field.flat[positions[fields == number]]
            if not np.allclose(got, expected, rtol=1e-4, atol=0.01 * expected.std()):
                raise SystemExit(
                    f"{self.entry['name']}: field {number} differs from Pinion's"
                )

    def microseconds(
        self, run: Callable[[], State], to_host: Callable[[Array], Array]
    ) -> float:
        """The median time of a step. `run` returns when its steps are done."""
        run()
        seconds = []
        for _ in range(RUNS):
            start = time.perf_counter()
            state = run()
            seconds.append(time.perf_counter() - start)
            self.check([to_host(field) for field in state])
        return 1e6 * statistics.median(seconds) / int(self.entry["steps"])


def time_jax(workload: Workload) -> float:
    """A jit of a fori_loop: the better of rolled and unrolled twice, which spares a copy."""
    import jax
    import jax.numpy as jnp

    def clamped_shift(a: Array, by: int, axis: int) -> Array:
        padded = jnp.pad(a, [(1, 1) if k == axis else (0, 0) for k in (0, 1)], "edge")
        return jax.lax.slice_in_dim(padded, 1 - by, 1 - by + a.shape[axis], axis=axis)

    step = workload.step(jnp.roll, clamped_shift)
    initial = tuple(map(jnp.asarray, workload.initial_state()))

    def with_unrolling(unroll: int) -> float:
        steps = workload.entry["steps"]
        loop = jax.jit(
            lambda s: jax.lax.fori_loop(
                0, steps, lambda _, t: step(*t), s, unroll=unroll
            )
        )
        return workload.microseconds(
            lambda: jax.block_until_ready(loop(initial)), np.asarray
        )

    return min(with_unrolling(1), with_unrolling(2))


def time_torch(workload: Workload) -> float:
    """torch.compile, with all the steps captured in one CUDA graph."""
    import torch

    def clamped_shift(a: Array, by: int, axis: int) -> Array:
        source = torch.arange(a.shape[axis], device=a.device) - by
        return a.index_select(axis, source.clamp(0, a.shape[axis] - 1))

    torch.compiler.reset()
    step = torch.compile(
        workload.step(torch.roll, clamped_shift), dynamic=False, fullgraph=True
    )
    initial = tuple(
        torch.from_numpy(field).cuda() for field in workload.initial_state()
    )
    step(*step(*initial))
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    state: State = initial
    with torch.cuda.graph(graph):
        for _ in range(workload.entry["steps"]):
            state = step(*state)

    def run() -> State:
        graph.replay()
        torch.cuda.synchronize()
        return state

    return workload.microseconds(run, lambda field: field.cpu().numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="written by pinion-bench --json")
    report = json.loads(parser.parse_args().json.read_text())
    if report["device_type"] != "gpu":
        raise SystemExit(f"{report['device']} is no GPU; on a CPU the peer is OpenMP")
    # Otherwise JAX takes most of the GPU's memory before PyTorch starts.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

    print(f"{report['device']}, microseconds a step")
    print(f"{'workload':17} {'Pinion':>9} {'JAX':>9} {'PyTorch':>9} {'speed-up':>9}")
    for entry in report["workloads"]:
        own = entry["microseconds_per_step"]["pinion"]
        peers = time_jax(Workload(entry)), time_torch(Workload(entry))
        times = " ".join(f"{value:9.2f}" for value in (own, *peers))
        print(f"{entry['name']:17} {times} {min(peers) / own:8.2f}x", flush=True)


if __name__ == "__main__":
    main()
