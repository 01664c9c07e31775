from .entries import DamagedEntryError as DamagedEntryError
from .objects import StoreError as StoreError
from .priors import open_prior as open_prior
from .store import Store as Store
from .tracks import open_tracks as open_tracks
