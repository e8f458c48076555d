"""Remembering what was worked out from a data set, without keeping that set in memory."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial, wraps
from typing import Any, TypeVar, cast

from mlcore.data.dataset import Dataset

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_RESULTS = 8


def per_dataset(function: Function) -> Function:
    """Like ``lru_cache``, but the results are kept on the first argument, and go when it does."""

    @wraps(function)
    def remembering(data: Dataset, *arguments: Hashable) -> Any:
        if function not in data.remembered:
            data.remembered[function] = lru_cache(_MOST_RESULTS)(partial(function, data))
        return data.remembered[function](*arguments)

    return cast(Function, remembering)
