"""Follow any object through a video from one box, with a learned visual prior."""

import lazy_loader

# Names load on first use, from the stub beside this file, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
