"""GW150914's public strain, from a folder of GWOSC's HDF5 files."""

from pathlib import Path

from pycbc.types import TimeSeries

from ..files import open_hdf5

GW150914 = 1126259462.42
DETECTORS = ("H1", "L1")


def strain_files(folder: Path, detector: str) -> list[Path]:
    """The detector's files in `folder`, under the names that GWOSC gives them."""
    return sorted(folder.glob(f"{detector[0]}-{detector}_*.hdf5"))


def read_strain(folder: Path, detector: str) -> TimeSeries:
    """Up to 32 s around the event, from the first of the detector's files that holds it."""
    for path in strain_files(folder, detector):
        try:
            with open_hdf5(path) as file:
                stored = file["strain/Strain"]
                start, step = float(stored.attrs["Xstart"]), float(stored.attrs["Xspacing"])
                first = round((int(GW150914) - 16 - start) / step)
                if 0 <= first <= len(stored) - 32 / step:
                    return TimeSeries(
                        stored[first : first + round(32 / step)], step, start + first * step
                    )
        except (OSError, KeyError) as error:
            raise ValueError(f"{path} is not one of GWOSC's strain files: {error}") from error
    raise ValueError(
        f"{folder} has no {detector[0]}-{detector}_*.hdf5 with the 32 s around the event: "
        "get it from https://gwosc.org/eventapi/html/GWTC-1-confident/GW150914/"
    )
