"""The versions of the software that makes the numbers."""

import platform
from functools import cache
from importlib import metadata

_PACKAGES = (
    *("multi-label-lab", "numpy", "scipy", "scikit-learn"),
    *("xgboost", "xgboost-cpu", "iterative-stratification"),
)


@cache
def software_versions() -> dict[str, str]:
    """Of everything that can move a number."""
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        for found in metadata.distributions(name=package):
            versions.setdefault(package.removesuffix("-cpu"), found.version)
    return versions


@cache
def library_versions() -> str:
    """Of the libraries that fit. Our own changes are told by each method's revision."""
    versions = software_versions()
    names = ("numpy", "scipy", "scikit-learn", "xgboost")
    return ", ".join(f"{name} {versions.get(name)}" for name in names)
