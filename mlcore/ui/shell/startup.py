"""Loading the engine once for the server, and stopping its work when the server ends."""

import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib import import_module

engine_loaded = threading.Event()
# Two threads that import parts of one library can each be handed half of it.
_loading = threading.Lock()


def load_engine() -> None:
    """Import the methods with scikit-learn and XGBoost, which takes seconds the first time."""
    with _loading:
        import_module("mlcore.ui.shell.results")
        # Optuna keeps the stack that first imports it for ever, with any data set that is on it.
        with ThreadPoolExecutor() as fresh_stack:
            fresh_stack.submit(import_module, "optuna").result()
    engine_loaded.set()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    yield
    if engine_loaded.is_set():
        from mlcore.ui.shell.background import BOARD

        BOARD.stop_all()
