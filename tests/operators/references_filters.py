"""References for reductions and filters. `rank` counts an array's grid axes."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import ndimage

Index = tuple[int, ...]


def widest(x: np.ndarray) -> np.ndarray:
    return x.astype(np.complex128 if np.iscomplexobj(x) else np.float64)


def flat_position(
    find: Callable[..., np.ndarray], x: np.ndarray, axes: Index
) -> np.ndarray:
    """NumPy's argmin or argmax over several axes, taken in rising order."""
    kept = x.ndim - len(axes)
    moved = np.moveaxis(x, sorted(axes), range(kept, x.ndim))
    return find(moved.reshape(*moved.shape[:kept], -1), axis=-1)


def winners(x: np.ndarray, rank: int) -> np.ndarray:
    points = x.reshape(-1, *x.shape[rank:])
    return np.equal.outer(np.arange(len(points)), points.argmax(axis=0)).reshape(
        x.shape
    )


def winner_coordinates(x: np.ndarray, rank: int) -> np.ndarray:
    position = flat_position(np.argmax, x, tuple(range(rank)))
    return np.stack(np.unravel_index(position, x.shape[:rank]), axis=-1)


def eigenvalue_ratio(matrices: np.ndarray) -> np.ndarray:
    low, high = np.moveaxis(np.sort(np.linalg.eigvals(widest(matrices))), -1, 0)
    return np.abs(high / (low + 1e-7))


def scipy_mode(border: str) -> str:
    modes = {"Clamp": "nearest", "Cyclic": "wrap", "Mirror": "mirror"}
    return modes.get(border.removeprefix("Border::"), "constant")


def with_margins(x: np.ndarray, margins: list[int], border: str) -> np.ndarray:
    mode = scipy_mode(border)
    if mode == "constant":
        return np.pad(x, [(n, n) for n in margins] + [(0, 0)] * (x.ndim - len(margins)))
    for axis, margin in enumerate(margins):
        n = x.shape[axis]
        at = np.arange(-margin, n + margin)
        there_and_back = [*range(n), *range(n - 2, 0, -1)]
        sources = {
            "nearest": at.clip(0, n - 1),
            "wrap": at % n,
            "mirror": np.take(there_and_back, at, mode="wrap"),
        }
        x = x.take(sources[mode], axis)
    return x


def under_taps(
    x: np.ndarray, taps: Index, border: str
) -> Iterator[tuple[Index, np.ndarray]]:
    """Each tap in row-major order, with what lies under it for every output."""
    margins = [m // 2 for m in taps]
    if border.endswith(("Valid", "Full")):
        margins = [0 if border.endswith("Valid") else m - 1 for m in taps]
    x = with_margins(x, margins, border)
    for k in np.ndindex(*taps):
        yield (
            k,
            x[
                tuple(
                    slice(k[i], k[i] + x.shape[i] - m + 1) for i, m in enumerate(taps)
                )
            ],
        )


def with_gaps(x: np.ndarray, rank: int, factor: int) -> np.ndarray:
    y = np.zeros([n * factor for n in x.shape[:rank]] + list(x.shape[rank:]), x.dtype)
    y[(slice(None, None, factor),) * rank] = x
    return y


def correlated(
    x: np.ndarray, h: np.ndarray, rank: int, border: str, up: int = 1, down: int = 1
) -> np.ndarray:
    x = with_gaps(widest(x), rank, up)
    x = np.expand_dims(x, tuple(range(rank, rank + h.ndim - x.ndim)))
    y = sum(h[k] * under for k, under in under_taps(x, h.shape[:rank], border))
    return np.asarray(y)[(slice(None, None, down),) * rank]


def convolved(
    x: np.ndarray, h: np.ndarray, rank: int, border: str, up: int = 1, down: int = 1
) -> np.ndarray:
    return correlated(x, np.flip(h, tuple(range(rank))), rank, border, up, down)


def correlated_in_order(x: np.ndarray, h: np.ndarray, border: str) -> np.ndarray:
    """Rounds to float32 once for each tap."""
    total = np.zeros((), np.float32)
    for k, under in under_taps(widest(x), h.shape, border):
        total = (float(h[k]) * under + total).astype(np.float32)
    return total


def projected(
    x: np.ndarray,
    h: np.ndarray,
    batch: int,
    backward: bool,
    border: str,
    up: int,
    down: int,
) -> np.ndarray:
    channels = x.shape[-1] // batch
    filters = h.shape[-1] // channels
    apply = convolved if backward else correlated
    planes = []
    for b, f, i in np.ndindex(batch, filters, channels):
        taps = h[..., i * filters + f if backward else f * channels + i]
        planes.append(
            apply(x[..., b * channels + i], taps, x.ndim - 1, border, up, down)
        )
    return np.stack(planes, axis=-1)


def filter_adjoint(
    x: np.ndarray,
    h: np.ndarray,
    batch: int,
    reverse: bool,
    border: str,
    up: int,
    down: int,
) -> np.ndarray:
    rank, channels, filters = x.ndim - 1, x.shape[-1] // batch, h.shape[-1] // batch
    apply = convolved if reverse else correlated
    h = with_gaps(h, rank, up)
    planes = [
        apply(x[..., b * channels + i], h[..., b * filters + f], rank, border, 1, down)
        for f, i, b in np.ndindex(filters, channels, batch)
    ]
    return planes[0] if len(planes) == 1 else np.stack(planes, axis=-1)


def without_edge(x: np.ndarray, rank: int, edge: int) -> np.ndarray:
    x = x.copy()
    for axis in range(rank):
        x[(slice(None),) * axis + (edge,)] = 0
    return x


def one_sided_differences(x: np.ndarray, rank: int, forward: bool) -> np.ndarray:
    filler = {"append" if forward else "prepend": 0}
    parts = np.stack([np.diff(x, axis=axis, **filler) for axis in range(rank)], axis=-1)
    return without_edge(parts, rank, -1 if forward else 0)


def along_each_axis(
    x: np.ndarray, rank: int, taps: list[float], border: str
) -> np.ndarray:
    parts = [
        ndimage.correlate1d(x, taps, k, mode=scipy_mode(border)) for k in range(rank)
    ]
    return np.stack(parts, axis=-1)


def divergence_of(x: np.ndarray, rank: int) -> np.ndarray:
    w = without_edge(x, rank, -1)
    return np.sum([np.diff(w[..., k], axis=k, prepend=0) for k in range(rank)], axis=0)


def masked_cells(x: np.ndarray, mask: np.ndarray, border: str) -> np.ndarray:
    """A new first axis that runs over the cells where the mask is not 0."""
    return np.stack(
        [under for k, under in under_taps(x, mask.shape, border) if mask[k]]
    )


def extreme_offsets(
    find: Callable[..., int], x: np.ndarray, mask: np.ndarray
) -> np.ndarray:
    rank = mask.ndim
    offsets = np.argwhere(mask) - np.array(mask.shape) // 2
    y = np.zeros((*x.shape, rank))
    for at in np.ndindex(*x.shape):
        cells = offsets + at[:rank]
        inside = ((cells >= 0) & (cells < x.shape[:rank])).all(axis=1)
        if inside.any():
            y[at] = offsets[inside][
                find([x[(*cell, *at[rank:])] for cell in cells[inside]])
            ]
    return y


def local_peaks(x: np.ndarray, rank: int) -> np.ndarray:
    return np.where(
        (x >= masked_cells(x, np.ones((3,) * rank), "Clamp")).all(axis=0), x, 0
    )


def ridge_points(x: np.ndarray, angle: np.ndarray) -> np.ndarray:
    if x.ndim > 2:
        return np.stack(
            [ridge_points(x[:, :, k], angle) for k in range(x.shape[2])], axis=2
        )
    angle = np.broadcast_to(widest(angle), x.shape)
    step = 1.3 * np.stack([np.sin(angle), np.cos(angle)])
    keep = np.ones(x.shape, bool)
    for at in (np.indices(x.shape) + step, np.indices(x.shape) - step):
        sample = ndimage.map_coordinates(widest(x), at, order=1, mode="nearest")
        keep &= x > sample + 1e-12  # SciPy's own rounding must not break a tie.
    return np.where(keep, x, 0)


def bilateral(
    x: np.ndarray, spatial: np.ndarray, sigma: float, border: str
) -> np.ndarray:
    cells = list(under_taps(x, spatial.shape, border))
    weights = np.stack(
        [spatial[k] * np.exp(-(((x - q) / sigma) ** 2)) for k, q in cells]
    )
    return (weights * np.stack([q for _, q in cells])).sum(axis=0) / weights.sum(axis=0)


def row_steps(x: np.ndarray, rank: int) -> np.ndarray:
    return np.abs(np.diff(x, axis=rank - 1, prepend=x.take([0], rank - 1)))


def domain_means(
    x: np.ndarray, domain: np.ndarray, rank: int, radius: float
) -> np.ndarray:
    domain = np.expand_dims(domain, tuple(range(domain.ndim, x.ndim)))
    x, domain = np.moveaxis(x, rank - 1, -1), np.moveaxis(domain, rank - 1, -1)
    near = np.abs(domain[..., :, None] - domain[..., None, :]) <= radius
    means = np.where(near, x[..., None, :], 0).sum(axis=-1) / near.sum(axis=-1)
    return np.moveaxis(means, -1, rank - 1)
