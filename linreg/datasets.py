"""The example data sets. data/README.md gives their origins and licences."""

import numpy as np
import pandas as pd

from linreg.errors import LinregError
from linreg.support.arrays import Floats
from linreg.support.locations import APP_FOLDER

DATASETS = {
    "ex0": "200 points drawn from y = 3 + 1.7x + 0.1 sin(30x), with Gaussian noise of SD 0.03.",
    "abalone": "4,177 abalone: age in rings from sex, size and weight (Nash et al., 1994).",
    "diabetes": "442 patients: disease progression from ten measurements (Efron et al., 2004).",
    "ex0-original": "The ex0 file of Machine Learning in Action, downloaded when you choose it.",
}

_ORIGINAL_URL = (
    "https://raw.githubusercontent.com/PytLab/MLBox/"
    "e916cd8ff9c337d4c1a4066d2f7f8bfaa9ca1862/linear_regression/ex0.txt"
)
_ORIGINAL_SHA256 = "932607165f0ddacc0c34ac92d09a033fc65967a8515fb48d793bf8465a67f22a"


def ex0_curve(x: Floats) -> Floats:
    """The true curve behind ex0."""
    return 3 + 1.7 * x + 0.1 * np.sin(30 * x)


def draw_ex0(n: int = 200, seed: int = 0) -> pd.DataFrame:
    """Draw from ex0's formula. The defaults give the bundled file."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, n)
    return pd.DataFrame({"x": x, "y": ex0_curve(x) + random.normal(0, 0.03, n)}).round(6)


def load_dataset(name: str) -> pd.DataFrame:
    """Load "ex0", "abalone", "diabetes" or "ex0-original". The target is the last column."""
    if name not in DATASETS:
        raise LinregError(f"There is no dataset {name!r}. Choose from {', '.join(DATASETS)}.")
    if name == "ex0-original":
        return _download_original()
    return pd.read_csv(APP_FOLDER / "data" / f"{name}.csv")


def _download_original() -> pd.DataFrame:
    import pooch  # Slow to import, and most programs never need it.

    try:
        path = pooch.retrieve(
            _ORIGINAL_URL,
            known_hash=f"sha256:{_ORIGINAL_SHA256}",
            path=pooch.os_cache("linreg"),
            downloader=pooch.HTTPDownloader(timeout=10),
        )
    except OSError as error:
        raise LinregError(
            "ex0-original could not be downloaded: this computer seems to be offline. "
            "The bundled ex0 comes from the same formula."
        ) from error
    except ValueError as error:
        raise LinregError("The download of ex0-original did not match its checksum.") from error
    # The file's first column is all ones, a stand-in for the intercept.
    return pd.read_csv(path, sep="\t", names=["one", "x", "y"], usecols=["x", "y"])
