"""Times JAX and torch.compile on rows of pinion-bench's JSON file, and checks every timed run.

Each row gets a process. They all compile at once, then take turns to run, so nothing overlaps a timing.
"""

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from peer_models import MODELS, Array, Arrays, State, initial_state
from table import Row

# Microseconds a step, and the largest error over the tolerance.
Result = tuple[float, float]


@dataclass
class Job:
    row: Row
    on_gpu: bool
    runs: int

    @property
    def border(self) -> str:
        return str(self.row["border"]).removeprefix("Border::")

    def measure(
        self, run: Callable[[], State], take: Callable[[Array, Array], Array]
    ) -> Result:
        """`run` returns when its steps are done; `take` brings flat positions to the host."""
        run()
        seconds, errors = [], []
        for _ in range(self.runs):
            start = time.perf_counter()
            state = run()
            seconds.append(time.perf_counter() - start)
            for field, samples in zip(state, self.row["samples"]):
                got = take(field, np.array(samples["positions"]))
                errors.append(abs(got - samples["values"]) / samples["tolerance"])
        worst = float(np.nan_to_num(np.max(errors), nan=np.inf))
        return 1e6 * statistics.median(seconds) / self.row["steps"], worst


def compile_jax(job: Job) -> Callable[[], Result]:
    """A jit of a fori_loop: the better of rolled and unrolled twice, which spares a copy."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_platforms", "cuda" if job.on_gpu else "cpu")
    jax.config.update("jax_enable_x64", job.row["element"] == "float64")

    def shift(a: Array, by: int, axis: int) -> Array:
        if job.border == "Cyclic":
            return jnp.roll(a, by, axis)
        mode = {"Zero": "constant", "Clamp": "edge", "Mirror": "reflect"}
        widths = [(abs(by),) * 2 if k == axis else (0, 0) for k in range(a.ndim)]
        padded = jnp.pad(a, widths, mode[job.border])
        start = abs(by) - by
        return jax.lax.slice_in_dim(padded, start, start + a.shape[axis], axis=axis)

    arrays = Arrays(jnp, partial(jnp.arange, dtype=jnp.int32), shift)
    step = partial(MODELS[job.row["model"]], arrays)

    def loop(unroll: int, state: State) -> Any:
        steps = job.row["steps"]
        return jax.lax.fori_loop(0, steps, lambda _, s: step(*s), state, unroll=unroll)

    initial = jax.jit(lambda: initial_state(arrays, job.row))()
    loops = [jax.jit(partial(loop, n)).lower(initial).compile() for n in (1, 2)]
    pick = jax.jit(lambda field, at: field.reshape(-1)[at])

    def with_loop(compiled: Callable[[State], State]) -> Result:
        return job.measure(
            lambda: jax.block_until_ready(compiled(initial)),
            lambda field, at: np.asarray(pick(field, at)),
        )

    def measure() -> Result:
        times, errors = zip(*map(with_loop, loops))
        return min(times), max(errors)

    return measure


def time_torch(job: Job, wait_for_turn: Callable[[], None]) -> Result:
    """torch.compile, on a GPU with all the steps captured in one CUDA graph."""
    import torch

    device, border = "cuda" if job.on_gpu else "cpu", job.border

    def arange(count: int) -> Array:
        return torch.arange(count, dtype=torch.int32, device=device)

    def shift(a: Array, by: int, axis: int) -> Array:
        n = a.shape[axis]
        if border == "Cyclic":
            return torch.roll(a, by, axis)
        if border == "Zero":
            widths = [0, 0] * (a.ndim - 1 - axis) + [by, -by]
            return torch.nn.functional.pad(a, widths)
        source = torch.arange(n, device=device) - by
        if border == "Mirror":
            return a.index_select(axis, n - 1 - (n - 1 - source.abs()).abs())
        return a.index_select(axis, source.clamp(0, n - 1))

    def inductor_then_wait(*arguments: Any) -> Any:
        """Inductor tunes its kernels at their first call, which needs a quiet device."""
        compiled = torch._dynamo.lookup_backend("inductor")(*arguments)
        wait_for_turn()
        return compiled

    arrays = Arrays(torch, arange, shift)
    model = MODELS[job.row["model"]]
    step = torch.compile(
        lambda *state: model(arrays, *state),
        backend=inductor_then_wait,
        dynamic=False,
        fullgraph=True,
    )
    initial = initial_state(arrays, job.row)
    step(*step(*initial))

    def advance() -> State:
        state = initial
        for _ in range(job.row["steps"]):
            state = step(*state)
        return state

    def take(field: Array, at: Array) -> Array:
        return field.reshape(-1)[torch.from_numpy(at).to(device)].cpu().numpy()

    if not job.on_gpu:
        return job.measure(advance, take)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        final = advance()

    def replay() -> State:
        graph.replay()
        torch.cuda.synchronize()
        return final

    return job.measure(replay, take)


def work(job: Job, parent: Connection) -> None:
    """Says when it has compiled, waits for its turn, and sends each peer's result or failure."""
    # Otherwise each process takes most of the GPU's memory, and a compiler for each core.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    results: dict[str, Result | str] = {}

    @cache
    def wait_for_turn() -> None:
        parent.send(None)
        parent.recv()

    def attempt(peer: str, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except Exception as error:  # noqa: BLE001 - the other peer still runs
            results[peer] = f"{type(error).__name__}: {error}"

    time_jax = attempt("jax", partial(compile_jax, job))
    if result := attempt("torch", partial(time_torch, job, wait_for_turn)):
        results["torch"] = result
    wait_for_turn()
    if time_jax and (result := attempt("jax", time_jax)):
        results["jax"] = result
    parent.send(results)


def record(row: Row, results: dict[str, Result | str]) -> None:
    errors = [row["error"]] if "error" in row else []
    for peer, result in results.items():
        if isinstance(result, str):
            errors.append(f"{peer}: {result}")
            continue
        row["microseconds_per_step"][peer], error = result
        row["error_over_tolerance"][peer] = error
        if error > 1:
            errors.append(f"{peer} is off by {error:.3g} times the tolerance")
    if errors:
        row["error"] = "; ".join(errors)


def time_peers(
    rows: Sequence[Row], on_gpu: bool, runs: int, at_once: int
) -> Iterator[Row]:
    """Adds the peers' times or an `error` to each row, and yields it."""
    # Workers are killed, so the tracker has to free their semaphores.
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    context = multiprocessing.get_context("spawn")
    for first in range(0, len(rows), at_once):
        workers = []
        for row in rows[first : first + at_once]:
            ours, theirs = context.Pipe()
            job = Job(row, on_gpu, runs)
            process = context.Process(target=work, args=(job, theirs), daemon=True)
            process.start()
            theirs.close()
            workers.append((row, process, ours))
        for _, _, worker in workers:
            with suppress(EOFError, OSError):
                worker.recv()
        for row, process, worker in workers:
            try:
                worker.send(None)
                record(row, worker.recv())
            except (EOFError, OSError):
                record(row, {"peers": "their process died"})
            # An orderly exit of both frameworks would take longer than the timing.
            process.kill()
            process.join()
            yield row
