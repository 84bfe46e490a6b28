"""A user's source: IMRPhenomTHM from an arbitrary phase, which fails on some binaries."""

import numpy as np

from pycbc_mlgw.sources import find_source


def turned(q, chi1, chi2, omega, step):
    times, modes, *_ = find_source("IMRPhenomTHM").evolve(q, chi1, chi2, omega, step)
    return times, {(l, m): mode * np.exp(100j * m * q) for (l, m), mode in modes.items()}


def fragile(q, chi1, chi2, omega, step):
    if chi1 > 0.2:
        raise RuntimeError("too much spin")
    return turned(q, chi1, chi2, omega, step)
