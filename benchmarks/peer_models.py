"""The models of models.cpp, each as one function from state to state that both peers run."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

Array = Any
State = Sequence[Array]


@dataclass(frozen=True)
class Arrays:
    """What a model may use of a framework."""

    xp: Any  # jax.numpy or torch, where the two agree
    arange: Callable[[int], Array]  # in int32
    shift: Callable[[Array, int, int], Array]  # by, along an axis; under the border

    def forward(self, a: Array, axis: int) -> Array:
        return self.shift(a, -1, axis) - a

    def backward(self, a: Array, axis: int) -> Array:
        return a - self.shift(a, 1, axis)

    def pair(self, a: Array, by: int, axis: int) -> Array:
        return self.shift(a, by, axis) + self.shift(a, -by, axis)

    def laplacian(self, a: Array) -> Array:
        return sum(self.pair(a, 1, k) for k in range(a.ndim)) - 2 * a.ndim * a


def heat(x: Arrays, u: Array) -> State:
    return (u + (0.2 if u.ndim == 2 else 0.1) * x.laplacian(u),)


def gray_scott(x: Arrays, u: Array, v: Array) -> State:
    reaction = u * v * v
    return (
        u + 0.16 * x.laplacian(u) - reaction + 0.035 * (1 - u),
        v + 0.08 * x.laplacian(v) + reaction - 0.1 * v,
    )


def wave(x: Arrays, u: Array, before: Array, speed: Array) -> State:
    curvature = -205 / 24 * u
    for by, weight in enumerate((8 / 5, -1 / 5, 8 / 315, -1 / 560), 1):
        curvature = curvature + weight * sum(x.pair(u, by, k) for k in range(3))
    return 2 * u - before + 0.1 * speed * curvature, u, speed


Lattice = Sequence[tuple[Sequence[int], float]]

D2Q9: Lattice = [
    ((0, 0), 4 / 9),
    *((c, 1 / 9) for c in [(0, 1), (1, 0), (0, -1), (-1, 0)]),
    *((c, 1 / 36) for c in [(1, 1), (1, -1), (-1, -1), (-1, 1)]),
]
AXES = [(0, 0, 1), (0, 1, 0), (1, 0, 0)]
DIAGONALS = [(0, 1, 1), (0, 1, -1), (1, 0, 1), (1, 0, -1), (1, 1, 0), (1, -1, 0)]
D3Q19: Lattice = [((0, 0, 0), 1 / 3)] + [
    ([sign * by for by in c], 1 / 18 if c in AXES else 1 / 36)
    for c, sign in product(AXES + DIAGONALS, (1, -1))
]


def lattice_boltzmann(x: Arrays, *populations: Array) -> State:
    lattice = D2Q9 if len(populations) == 9 else D3Q19
    f = []
    for a, (c, _) in zip(populations, lattice):
        for axis, by in enumerate(c):
            a = x.shift(a, by, axis) if by else a
        f.append(a)
    density = sum(f)
    velocity = [
        sum(a * c[k] for a, (c, _) in zip(f, lattice) if c[k]) / density
        for k in range(f[0].ndim)
    ]
    base = 1 - 1.5 * sum(u * u for u in velocity)
    along = [3 * sum(by * u for by, u in zip(c, velocity) if by) for c, _ in lattice]
    return tuple(
        a + 0.9 * (weight * density * (base + s + 0.5 * s * s) - a)
        for a, (_, weight), s in zip(f, lattice, along)
    )


def total_variation(x: Arrays, py: Array, px: Array, image: Array) -> State:
    u = image + x.backward(py, 0) + x.backward(px, 1)
    gy, gx = x.forward(u, 0), x.forward(u, 1)
    norm = 1 + 1.2 * x.xp.sqrt(gy * gy + gx * gx)
    return (py + 0.12 * gy) / norm, (px + 0.12 * gx) / norm, image


def harris(x: Arrays, image: Array) -> State:
    def smooth(a: Array, middle: int, axis: int) -> Array:
        return x.shift(a, 1, axis) + middle * a + x.shift(a, -1, axis)

    gy, gx = (
        smooth(x.shift(image, -1, k) - x.shift(image, 1, k), 2, 1 - k) for k in (0, 1)
    )
    xx, yy, xy = (smooth(smooth(a, 1, 0), 1, 1) for a in (gx * gx, gy * gy, gx * gy))
    return (image + 1e-5 * (xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)),)


def conjugate_gradient(x: Arrays, u: Array, r: Array, p: Array) -> State:
    ap = 1e-6 * p - x.laplacian(p)
    rr = (r * r).sum()
    alpha = rr / ((p * ap).sum() + 1e-20)
    r = r - alpha * ap
    return u + alpha * p, r, r + (r * r).sum() / (rr + 1e-20) * p


def lenia(x: Arrays, a: Array, spectrum: Array) -> State:
    off = x.xp.fft.irfft2(x.xp.fft.rfft2(a) * spectrum, a.shape) - 0.15
    return x.xp.clip(a + 0.1 * (2 * x.xp.exp(-50 * off * off) - 1), 0, 1), spectrum


def maxwell(x: Arrays, *state: Array) -> State:
    def curl(a: State, k: int, difference: Callable[[Array, int], Array]) -> Array:
        i, j = (k + 1) % 3, (k + 2) % 3
        return difference(a[j], i) - difference(a[i], j)

    h, (coefficient, time) = list(state[3:6]), state[6:]
    e = [state[k] + coefficient * curl(h, k, x.backward) for k in range(3)]
    layers = coefficient.shape[0]
    in_sheet = x.arange(layers)[:, None, None] == layers // 2
    e[2] = e[2] + x.xp.where(in_sheet, 0.1 * x.xp.sin(0.3 * time), 0.0)
    h = [h[k] - 0.5 * curl(e, k, x.forward) for k in range(3)]
    return *e, *h, coefficient, time + 1


def shallow_water(x: Arrays, surface: Array, v: Array, u: Array, depth: Array) -> State:
    water = depth + surface
    surface = surface - 0.125 * sum(
        x.backward(a * (water + x.shift(water, -1, k)), k) for k, a in enumerate((v, u))
    )
    head = surface + 0.125 * ((v + x.shift(v, 1, 0)) ** 2 + (u + x.shift(u, 1, 1)) ** 2)
    v, u = (
        a - 0.25 * x.forward(head, k) + 0.02 * x.laplacian(a)
        for k, a in enumerate((v, u))
    )
    rows, columns = depth.shape
    v = x.xp.where(x.arange(rows)[:, None] < rows - 1, v, 0.0)
    u = x.xp.where(x.arange(columns) < columns - 1, u, 0.0)
    return surface, v, u, depth


def cahn_hilliard(x: Arrays, c: Array) -> State:
    return (c + 0.02 * x.laplacian(c * c * c - c - 0.5 * x.laplacian(c)),)


def pyramid(x: Arrays, image: Array) -> State:
    def blur(a: Array, axis: int) -> Array:
        return 0.0625 * x.pair(a, 2, axis) + 0.25 * x.pair(a, 1, axis) + 0.375 * a

    def expanded(a: Array, shape: Sequence[int]) -> Array:
        for axis in (0, 1):
            halves = [0.75 * a + 0.25 * x.shift(a, by, axis) for by in (1, -1)]
            doubled = [2 * n if k == axis else n for k, n in enumerate(a.shape)]
            a = x.xp.stack(halves, axis + 1).reshape(doubled)
        return a[: shape[0], : shape[1]]

    def enhanced(a: Array, levels: int) -> Array:
        if levels == 0:
            return a
        coarse = blur(blur(a, 0)[::2], 1)[:, ::2]
        detail = a - expanded(coarse, a.shape)
        base = expanded(enhanced(coarse, levels - 1), a.shape)
        return base + detail + 0.5 * x.xp.clip(detail, -0.05, 0.05)

    return (image + 0.01 * (enhanced(image, 3) - image),)


def varying_heat(x: Arrays, u: Array, diffusivity: Array) -> State:
    return u + diffusivity * x.laplacian(u), diffusivity


MODELS: dict[str, Callable[..., State]] = {
    "heat": heat,
    "gray_scott": gray_scott,
    "wave": wave,
    "d2q9": lattice_boltzmann,
    "d3q19": lattice_boltzmann,
    "total_variation": total_variation,
    "harris": harris,
    "conjugate_gradient": conjugate_gradient,
    "lenia": lenia,
    "maxwell": maxwell,
    "shallow_water": shallow_water,
    "cahn_hilliard": cahn_hilliard,
    "pyramid": pyramid,
    "varying_heat": varying_heat,
}


def hashed(x: Arrays, shape: Sequence[int], stream: int) -> Array:
    def word(bits: int) -> int:
        return (bits + 2**31) % 2**32 - 2**31

    def high_bits(a: Array, by: int) -> Array:
        return (a >> by) & (2 ** (32 - by) - 1)

    count = math.prod(shape)
    bits = x.arange(count) + word(stream * count)
    for factor in (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35):
        bits = (bits ^ high_bits(bits, 15)) * word(factor)
    return single(x, high_bits(bits, 8)).reshape(shape) / 2**24


def single(x: Arrays, a: Array) -> Array:
    return x.xp.asarray(a, dtype=x.xp.float32)


def low_pass_spectrum(x: Arrays, shape: Sequence[int]) -> Array:
    rows, columns = shape
    row, column = single(x, x.arange(rows)), single(x, x.arange(columns // 2 + 1))
    down = x.xp.minimum(row, rows - row)[:, None] / rows
    return 1 / (1 + 400 * (down**2 + (column / columns) ** 2))


def initial_state(x: Arrays, row: dict[str, Any]) -> State:
    """For a row of pinion-bench's JSON file, as graph_of computes it."""

    def values(field: dict[str, Any]) -> Array:
        if field.get("formula") == "spectrum":
            return low_pass_spectrum(x, row["shape"])
        uniform = hashed(x, row["shape"], field["stream"])
        return field["low"] + (field["high"] - field["low"]) * uniform

    element = getattr(x.xp, row["element"])
    fields = [x.xp.asarray(values(field), dtype=element) for field in row["inputs"]]
    if row["model"] == "maxwell":
        fields.append(single(x, x.arange(1).sum()))  # The time starts at 0.
    return tuple(fields)
