"""The stages of an experiment: what identifies each, and how it splits into Dask work."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
