"""How two versions of one value differ, and whether measured noise explains it."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from tosa_ir.interpreter.comparison import Comparison
from tosa_ir.types import Array, Element
from tosa_passes.checking.numerics.pairing.arithmetic import epsilon, float_facts, is_float
from tosa_passes.checking.numerics.pairing.layers import sample_of
from tosa_passes.checking.numerics.running.noise import amplitude

# An error may be this many times the greatest that the noise made.
_MARGIN = 2
# The smallest elements take their allowance from at least this many errors.
_LEAST_ERRORS = 32
# What a layer's sums are off by at most, relative to their usual size, in rounding errors of f32 or f64.
_LAYER_ROUNDING = 128
# A channel that is scaled by less than this is lost, and no later layer can make up for that.
_LEAST_SLOPE = 2.0**-20


class Agreement(NamedTuple):
    """It `is_telling` if a fault would have shown. If not, `doubt` says why, with {} for the value."""

    worst: Comparison
    is_telling: bool = True
    doubt: str | None = None
    not_finite: int = 0


class Difference:
    """`precision` is the type whose rounding applies.

    Unless it `is_strict`, what was not finite may become anything.
    Noise is pooled in bands, one for each exponent, so that huge elements loosen nothing for small ones.
    """

    def __init__(self, expected: Array, found: Array, precision: Element, is_strict: bool) -> None:
        self._shape, self._precision = expected.shape, precision
        self._expected, self._found = _flat(expected), _flat(found)
        self._errors = _distance(self._expected, self._found)
        self._greatest = float(self._errors.max(initial=0))
        self.overflows = False  # whether an element was finite and no longer is, which no noise explains
        if not np.isfinite(self._greatest):
            self.overflows = bool((np.isfinite(self._expected) & ~np.isfinite(self._found)).any())
            self._errors[np.isnan(self._errors)] = np.inf
            if not is_strict:
                self._errors[~np.isfinite(self._expected)] = 0
            self._greatest = float(self._errors.max())
        # For each run with noise, and each band: the greatest error, the sum of them, and their number.
        self._noise: list[tuple[Array, Array, Array]] = []

    def of_layer(self) -> Agreement | None:
        """A quick test for the output of a layer, which saves measuring the noise where all is well."""
        if not self._greatest:
            return Agreement(Comparison())
        if not is_float(self._expected) or self._precision.bits < 32:
            return None
        share = _LAYER_ROUNDING * epsilon(self._precision)
        usual = np.median(np.abs(sample_of(self._expected)))
        worst = Comparison(None, self._greatest, float(share * usual))
        if worst.error > worst.allowed:
            allowed = share * (np.abs(self._expected) + float(usual))
            place = int(np.argmax(self._errors - allowed))
            worst = Comparison(None, float(self._errors[place]), float(allowed[place]))
        return Agreement(worst) if worst.error <= worst.allowed < np.inf else None

    def add_noise(self, calm: Array, shaken: Array) -> None:
        """Take in how far noise moved one of the two versions."""
        moved, (bands, count) = _distance(_flat(calm), _flat(shaken)), self._bands
        if not np.isfinite(moved.max()):
            # Noise alone decides whether these are finite.
            unstable = ~np.isfinite(moved)
            self._errors[unstable & ~np.isfinite(self._expected)] = moved[unstable] = 0
        peaks = np.zeros(count, moved.dtype)
        np.maximum.at(peaks, bands, moved)
        self._noise.append((peaks, np.bincount(bands, moved, count), np.bincount(bands, moved > 0, count)))

    def agreement(self) -> Agreement | None:
        """None if the noise so far does not explain the difference."""
        if (worst := self.worst()).fault:
            return None
        finite = self._expected[np.isfinite(self._expected)]
        not_finite = self._expected.size - finite.size
        if not finite.size:
            doubt = f"{{}} is {'all NaN or infinite' if not_finite else 'empty'}, before and after"
            return Agreement(worst, False, doubt, not_finite)
        values = sample_of(finite)
        spread = float(np.abs(values - values.mean()).mean())
        if not worst.error:
            return Agreement(worst, spread > 0 or finite.size == 1, None, not_finite)
        noise = max((float(sums.sum()) for _, sums, _ in self._noise), default=0.0) / finite.size
        if _MARGIN * noise + float(self._floor.mean(dtype=np.float64)) < (spread or abs(values[0]) or np.inf):
            return Agreement(worst, True, None, not_finite)
        doubt = "the values of {} lie so close together that rounding could hide a fault"
        return Agreement(worst, False, doubt, not_finite)

    def worst(self) -> Comparison:
        """The error of the element that comes nearest to its allowance, or goes furthest past it."""
        if not self._greatest:
            return Comparison()
        errors, allowed = self._errors, self._allowed()
        place = int(np.argmax(errors / allowed if allowed.all() else errors - allowed))
        worst = Comparison(None, float(errors[place]), float(allowed[place]))
        if worst.error <= worst.allowed and not self.overflows:
            if not (self._noise and self._is_too_widespread(self._allowances())):
                return worst
            worst, allowed = worst._replace(allowed=0.0), self._floor
        wrong = int(np.count_nonzero(errors > allowed))
        return worst.as_fault(wrong, place, self._shape, self._expected[place], self._found[place])

    def is_irregular(self, shape: tuple[int, ...]) -> bool:
        """Whether it is clearly more than a scale and a shift, for each channel or along any one axis."""
        if not np.isfinite(self._greatest):
            return False
        arrays = self._expected, self._found, self._allowed() + 0.25 * (not is_float(self._expected))
        old, new, allowed = (array.astype(np.float64).reshape(shape) for array in arrays)
        groups = [tuple(range(len(shape) - 1)), *((axis,) for axis, size in enumerate(shape) if size > 1)]
        return all((_off_line(old, new, allowed, axes) > _MARGIN * allowed).any() for axes in groups)

    @functools.cached_property
    def _bands(self) -> tuple[Array, int]:
        """Each element's band, and how many there are. Zero is in the lowest, and integers are all in one."""
        if not is_float(self._expected):
            return np.zeros(self._expected.size, np.intp), 1
        exponents = np.frexp(self._expected)[1].astype(np.intp)
        exponents -= exponents.min() - 1
        exponents[self._expected == 0] = 0
        return exponents, int(exponents.max()) + 1

    @functools.cached_property
    def _floor(self) -> Array:
        """What a few roundings of the value itself do."""
        if not is_float(self._expected):
            return np.zeros(self._expected.size)
        facts = float_facts(self._precision)
        tiny = float(facts.tiny if self._precision.bits >= 32 else 4 * facts.smallest_subnormal)
        floor: Array = np.abs(self._expected) * amplitude(self._precision) + tiny
        floor[~np.isfinite(floor)] = tiny
        return floor

    def _allowed(self) -> Array:
        return self._floor + self._allowances()[self._bands[0]] if self._noise else self._floor

    def _allowances(self) -> Array:
        """For each band: what the noise did to the elements up to twice its size."""
        peaks, _, counts = (np.array(part) for part in zip(*self._noise))
        enough = int(np.searchsorted(np.cumsum(counts.sum(0)), _LEAST_ERRORS))
        reach = np.minimum(np.maximum(np.arange(self._bands[1]) + 1, enough), self._bands[1] - 1)
        return np.asarray(_MARGIN * np.maximum.accumulate(peaks.max(0))[reach])

    def _is_too_widespread(self, allowances: Array) -> bool:
        """That noise makes a few elements jump, as it does past a `floor`, is no excuse for a jump of all."""
        weights = np.where(allowances > 0, 1 / allowances.astype(np.float64), 0)
        errors = np.bincount(self._bands[0], np.maximum(self._errors - self._floor, 0), len(weights))
        return bool(errors @ weights > _MARGIN * max(sums @ weights for _, sums, _ in self._noise) + 1)


def _off_line(old: Array, new: Array, allowed: Array, axes: tuple[int, ...]) -> Array:
    """How far each new element lies from the straight line that best fits its neighbours along the axes."""
    weights = allowed**-2.0
    weights /= weights.sum(axes, keepdims=True)

    def mean(array: Array) -> Array:
        return np.asarray((array * weights).sum(axes, keepdims=True))

    old, new = old - mean(old), new - mean(new)
    slope = np.nan_to_num(mean(old * new) / mean(old * old))
    slope[np.abs(slope) < _LEAST_SLOPE] = 1
    return np.asarray(np.abs(new - slope * old) / np.maximum(np.abs(slope), 1))


def _flat(array: Array) -> Array:
    flat = array.reshape(-1)
    return flat.astype(np.float32) if is_float(flat) and flat.itemsize < 4 else flat


def _distance(one: Array, other: Array) -> Array:
    """Elementwise. It is NaN or infinite where either is not finite, unless both are alike."""
    if not is_float(one):
        differ = one != other
        if not differ.any():
            return np.asarray(differ).view(np.uint8)
        # Large integers that differ may be the same float.
        return np.asarray(np.maximum(np.abs(one.astype(np.float64) - other.astype(np.float64)), differ))
    distance = one - other
    np.abs(distance, out=distance)
    if not np.isfinite(distance.max(initial=0)):
        distance[(one == other) | (np.isnan(one) & np.isnan(other))] = 0
    return distance
