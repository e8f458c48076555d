"""Multi-label learning with LC-RAKEL, MLL-BCT and their rivals.

``__all__`` is the whole Python interface, and ``__init__.pyi`` lists it. Names load on first use,
so that the app and the command line start without waiting for scikit-learn and XGBoost.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
