"""PCA and neural-network surrogates of the SEOBNR waveform models (arXiv:2402.06587)."""

from typing import TYPE_CHECKING

from .approximants import DEFAULT as APPROXIMANT

__version__ = "0.1.0"
__all__ = ["APPROXIMANT", "DomainError", "Surrogate"]

if TYPE_CHECKING:
    from .surrogate.generator import DomainError, Surrogate
else:

    def __getattr__(name: str) -> type:
        # Every PyCBC program imports this package, so numba loads only on first use.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .surrogate import generator

        return getattr(generator, name)
