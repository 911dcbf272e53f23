"""Fits the polynomials of elementary.c. It needs mpmath, and is no part of the build.

    python3 src/codegen/polynomials.py | clang-format-19 --assume-filename=src/codegen/x.h > src/codegen/polynomials.h

Lawson's iteration reweights a least-squares fit until it is nearly minimax. Then the coefficients are rounded one by
one, lowest first, and the rest are fitted again to make up for it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import mpmath as mp  # type: ignore[import-not-found]

Real = Any  # mpmath has no type annotations
Weighted = Callable[[Real], tuple[Real, Real]]

mp.mp.dps = 120
POINTS, ROUNDS = 200, 30
HALF_LN2, ROOT2 = mp.mpf("0.3467"), mp.sqrt(2)
MAX_RATIO = ((ROOT2 - 1) / (ROOT2 + 1)) ** 2
MAX_ANGLE = mp.mpf("0.79") ** 2  # a little over a quarter of pi, since the quadrant is found with a rounded product


def odd(function: Callable[[Real], Real]) -> Weighted:
    """function(x) = x + x^3 P(x^2), and the weight that makes P's error the function's relative error."""
    return lambda z: ((function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, z * mp.sqrt(z) / function(mp.sqrt(z)))


def exp2(r: Real) -> tuple[Real, Real]:
    return (2**r - 1) / r, r * (2 if r < 0 else 1)


def scaled_erfc(t: Real) -> tuple[Real, Real]:
    u = (t + 1) / 2
    a = 3 * u / (1 - u)
    return ((1 + 2 * a) * mp.exp(a * a) * mp.erfc(a) - 1) / u, u


# name, what it stands for, its value and weight at a point, the interval, the terms for floats and for doubles
FITS: list[tuple[str, str, Weighted, Real, Real, int, int]] = [
    ("exp", "(e^x - 1 - x) / x^2", lambda r: ((mp.expm1(r) - r) / r**2, r**2 / mp.exp(r)), -HALF_LN2, HALF_LN2, 5, 10),
    ("expm1", "the same", lambda r: ((mp.expm1(r) - r) / r**2, r**2 / mp.expm1(r)), -HALF_LN2, HALF_LN2, 6, 11),
    ("exp2", "(2^x - 1) / x", exp2, -0.5, 0.5, 6, 11),
    ("fast_exp2", "the same", exp2, -0.5, 0.5, 5, 0),
    (
        "log",
        "(log(1 + x) - x) / x^2",
        lambda f: ((mp.log1p(f) - f) / f**2, f**2 / mp.log1p(f)),
        1 / ROOT2 - 1,
        ROOT2 - 1,
        8,
        0,
    ),
    ("fast_log2", "log2(1 + x) / x", lambda f: (mp.log(1 + f, 2) / f, f), 1 / ROOT2 - 1, ROOT2 - 1, 8, 0),
    ("atanh", "(atanh(x) - x) / x^3, in x^2", odd(mp.atanh), 0, MAX_RATIO, 3, 7),
    (
        "long_atanh",
        "(atanh(x) - x - x^3 / 3) / x^5, in x^2",
        lambda z: ((odd(mp.atanh)(z)[0] - mp.mpf(1) / 3) / z, z**2),
        0,
        MAX_RATIO,
        0,
        8,
    ),
    ("sin", "(sin(x) - x) / x^3, in x^2", odd(mp.sin), 0, MAX_ANGLE, 3, 6),
    ("cos", "(cos(x) - 1) / x^2, in x^2", lambda z: ((mp.cos(mp.sqrt(z)) - 1) / z, z), 0, MAX_ANGLE, 4, 7),
    ("sinpi", "sin(pi x) / x, in x^2", lambda z: (mp.sinpi(mp.sqrt(z)) / mp.sqrt(z), 1), 0, 0.25, 5, 0),
    ("cospi", "(cos(pi x) - 1) / x^2, in x^2", lambda z: ((mp.cospi(mp.sqrt(z)) - 1) / z, z), 0, 0.25, 4, 0),
    ("tanh", "(tanh(x) - x) / x^3, in x^2", odd(mp.tanh), 0, 0.75**2, 6, 13),
    ("atan", "(atan(x) - x) / x^3, in x^2", odd(mp.atan), 0, 1, 8, 0),
    ("small_atan", "the same", odd(mp.atan), 0, 0.25, 0, 13),
    ("asin", "(asin(x) - x) / x^3, in x^2", odd(mp.asin), 0, 0.25, 5, 12),
    ("sinh", "(sinh(x) - x) / x^3, in x^2", odd(mp.sinh), 0, 1, 4, 7),
    (
        "erf",
        "erf(x) / x - 1, in x^2",
        lambda z: (mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, 1),
        0,
        1,
        7,
        0,
    ),
    ("log_erfc", "log2(erfc(1 + x))", lambda t: (mp.log(mp.erfc(1 + t), 2), mp.erfc(1 + t)), 0, 3, 7, 0),
    ("erfc", "((1 + 2a) e^(a^2) erfc(a) - 1) / u, in 2u - 1, for u = a / (a + 3)", scaled_erfc, -1, 0.81, 10, 22),
    ("cbrt", "x^(-1/3)", lambda m: (1 / mp.cbrt(m), mp.cbrt(m)), 1 / ROOT2, ROOT2, 5, 8),
]


def least_squares(points: list[list[Real]], values: Sequence[Real], weights: list[Real], powers: range) -> list[Real]:
    moments = [mp.fdot(weights, [p[k] for p in points]) for k in range(2 * powers[-1] + 1)]
    weighted = [w * v for w, v in zip(weights, values, strict=True)]
    right = [mp.fdot(weighted, [p[k] for p in points]) for k in powers]
    return list(mp.lu_solve([[moments[i + j] for j in powers] for i in powers], right))


def fit(function: Weighted, low: Real, high: Real, terms: int, precision: int) -> Iterator[str]:
    xs = [(low + high + (high - low) * mp.cospi((i + mp.mpf(0.5)) / POINTS)) / 2 for i in range(POINTS)]
    points = [[x**k for k in range(2 * terms)] for x in xs]
    values, scales = zip(*map(function, xs), strict=True)
    weights = [mp.mpf(scale) ** 2 for scale in scales]
    for _ in range(ROUNDS):
        found = least_squares(points, values, weights, range(terms))
        errors = [abs(s * (mp.fdot(found, p[:terms]) - v)) for s, p, v in zip(scales, points, values, strict=True)]
        worst = max(errors)
        weights = [w * (error / worst + 0.01) for w, error in zip(weights, errors, strict=True)]
    for k in range(terms):
        exact = least_squares(points, values, weights, range(k, terms))[0]
        with mp.workprec(precision):
            rounded = +exact
        values = tuple(v - rounded * p[k] for v, p in zip(values, points, strict=True))
        mantissa, exponent = float(rounded).hex().split("p")
        yield f"{mantissa.rstrip('0')}p{exponent}"


print("/* polynomials.h - written by polynomials.py. Coefficients for floats, then for doubles, lowest first. */")
print("#ifndef HEDDLE_CODEGEN_POLYNOMIALS_H\n#define HEDDLE_CODEGEN_POLYNOMIALS_H\n")
print("enum { MAX_TERMS = 22 };\ntypedef struct { unsigned count; double terms[MAX_TERMS]; } Polynomial;\n")
for name, meaning, function, low, high, *counts in FITS:
    rows = [
        f"{{{count}, {{{', '.join(fit(function, low, high, count, precision))}}}}}" if count else "{0}"
        for count, precision in zip(counts, (24, 53), strict=True)
    ]
    print(f"/* {meaning} */\nstatic const Polynomial {name}_terms[] = {{{', '.join(rows)}}};")
print("\n#endif")
