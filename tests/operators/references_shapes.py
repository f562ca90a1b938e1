"""References for the pointwise, conversion, shape, indexing and resampling cases."""

import numpy as np
from scipy import ndimage


def as_float(x):
    x = np.asarray(x)
    return x if np.issubdtype(x.dtype, np.inexact) else x.astype(np.float32)


def from_color(x):
    return x.astype(np.float32) / np.float32(255)


def to_color(x):
    return saturated(np.rint(np.asarray(x, np.float32) * np.float32(255)), np.uint8)


def from_parts(real, imaginary):
    """Unlike `real + 1j * imaginary`, it keeps infinities and the signs of zeros."""
    result = np.empty(np.broadcast(real, imaginary).shape, complex)
    result.real, result.imag = real, imaginary
    return result


def saturated(x, dtype):
    limits = np.iinfo(dtype)
    numbers = np.nan_to_num(np.asarray(x, np.float64))
    return np.clip(numbers, limits.min, limits.max).astype(dtype)


def converted(x, source, target):
    if {source, target} <= {"color", "uint8"}:
        return x
    if source == "color":
        x = from_color(x)
    if target == "color":
        return to_color(x)
    if target in ("int32", "uint8"):
        return saturated(x, target)
    return x.astype(np.float32 if target == "float16" else target).astype(target)


def remainder_of(a, b):
    # In 64 bits, as the least int32 over -1 may stop the processor.
    return np.fmod(a.astype(np.int64), b) if a.dtype == np.int32 else np.fmod(a, b)


def floor_quotient(a, b):
    if a.dtype == np.int32:
        return np.floor_divide(a.astype(np.int64), b).astype(np.int32)
    return np.floor(a / b)


def with_new_axes(x, count):
    return x.reshape(x.shape + (1,) * count)


def assigned(x, where, value):
    result = x.copy()
    result[where] = value
    return result


def gathered(x, indices, mode):
    """`x[indices]`, truncated, with SciPy's border rule on each axis."""
    sources, inside = [], np.True_
    for extent, index in zip(x.shape, indices, strict=False):
        whole = saturated(index, np.int32)
        source = ndimage.map_coordinates(
            np.arange(extent), [whole.ravel()], order=0, mode=mode, cval=-1
        ).reshape(whole.shape)
        sources.append(source)
        inside = inside & (source >= 0)
    return np.where(with_new_axes(inside, x.ndim - len(sources)), x[tuple(sources)], 0)


def chosen(options, index):
    """The option along the last axis at each truncated index, or the mark for none."""
    missing = {"f": np.nan, "c": complex(np.nan, np.nan)}.get(options.dtype.kind, 0)
    count = options.shape[-1]
    matches = [np.trunc(index) == k for k in range(count)]
    return np.select(matches, [options[..., k] for k in range(count)], missing)


def padded_grid(x, before, after, mode):
    spans = zip(x.shape, before, after, strict=False)
    return gathered(x, np.ix_(*[np.arange(-b, n + a) for n, b, a in spans]), mode)


def shifted_grid(x, offsets, mode):
    return padded_grid(x, offsets, [-offset for offset in offsets], mode)


def expanded(x, grid, mode):
    indices = [
        [i if i < n + (m - n) // 2 else i - m for i in range(m)]
        for n, m in zip(x.shape, grid, strict=False)
    ]
    return gathered(x, np.ix_(*indices), mode)


def windows_as_vectors(x, side):
    windows = np.lib.stride_tricks.sliding_window_view(x, (side,) * x.ndim)
    return np.moveaxis(windows.reshape((-1,) + (side,) * x.ndim), 0, -1)


def scattered(x, indices, values):
    """Floats are added in extended precision, whose range is wider too."""
    wide = {"f": np.longdouble, "c": np.clongdouble}.get(x.dtype.kind, x.dtype)
    result = x.astype(wide)
    whole = np.broadcast_arrays(*[np.trunc(index) for index in indices])
    spans = zip(x.shape, whole, strict=False)
    inside = np.all([(index >= 0) & (index < n) for n, index in spans], axis=0)
    terms = np.broadcast_to(values, inside.shape + x.shape[len(whole) :])
    np.add.at(result, tuple(i[inside].astype(int) for i in whole), terms[inside])
    return result


def with_zeros_between(x, rank, factor, phase):
    zeros = np.zeros(
        [n * factor for n in x.shape[:rank]] + list(x.shape[rank:]), x.dtype
    )
    return assigned(zeros, (np.s_[phase::factor],) * rank, x)


def nearest_cells(x, grid):
    spans = zip(x.shape, grid, strict=False)
    return x[np.ix_(*[(2 * np.arange(m) + 1) * n // (2 * m) for n, m in spans])]


def on_each_plane(x, grid, function):
    """Applies `function`, which gives an array on `grid`, to each tensor element."""
    if np.iscomplexobj(x):  # SciPy 1.10 zooms complex arrays without their grid_mode.
        return from_parts(
            *[on_each_plane(part, grid, function) for part in (x.real, x.imag)]
        )
    tensor = x.shape[len(grid) :]
    planes = [function(x[(..., *at)].astype(float)) for at in np.ndindex(tensor)]
    return np.stack(planes, -1).reshape((*grid, *tensor))


def zoomed(x, grid):
    if not grid:
        return x
    factors = [m / n for n, m in zip(x.shape, grid, strict=False)]
    options = {"order": 1, "mode": "nearest", "grid_mode": True}
    return on_each_plane(x, grid, lambda plane: ndimage.zoom(plane, factors, **options))


def displaced(x, offsets, grid, mode):
    """x(p + offsets(p)) at each point p of `grid`, interpolated linearly."""
    places = np.moveaxis(
        np.moveaxis(np.indices(grid), 0, -1) + offsets.astype(float), -1, 0
    )
    options = {"order": 1, "mode": mode}
    return on_each_plane(
        x, grid, lambda plane: ndimage.map_coordinates(plane, places, **options)
    )
