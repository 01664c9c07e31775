"""The store: stage results as Zarr arrays, in a folder or on S3, found by what made them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
