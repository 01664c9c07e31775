"""Priors in the store, and the names that point at them."""

import re
from pathlib import Path

from priortrack.errors import InputError
from priortrack.files import PathLike
from priortrack.identity.hashes import digest
from priortrack.prior import ARRAYS, PACKAGED, Prior, load_prior
from priortrack.storage.entries import DamagedEntryError, Entry, Recipe, seal, unseal
from priortrack.storage.store import Store

KIND = "prior"
_NAME = re.compile(r"\w[\w .+=-]{0,99}(?<![ .])")


def open_prior(name: str, store: Store | PathLike | None = None) -> Prior:
    """The prior that `learn-prior --name` or `prior import` stored under a name."""
    store = store if isinstance(store, Store) else Store.existing(store)
    try:
        return read_prior(store, store.require(KIND, key_of(store, name)))
    except DamagedEntryError as error:
        raise InputError(
            f"cannot open the prior {name!r}, as {error}: learn or import it again"
        ) from None


def read_prior(store: Store, entry: Entry) -> Prior:
    """From a prior's entry, or from a dictionary's, which has atoms and no classes."""
    from priortrack.storage.arrays import read_array

    names = [name for name in ARRAYS if f"{name}/zarr.json" in entry.files]
    return Prior.of(entry.info, {name: read_array(store, entry, name) for name in names})


def choose_prior(choice: Prior | PathLike | None, store: Store | PathLike | None = None) -> Prior:
    """What `--prior` means: a file, a stored name, or with neither the packaged prior."""
    if isinstance(choice, Prior):
        return choice
    if (
        isinstance(choice, str)
        and is_name(choice)
        and choice not in PACKAGED
        and not Path(choice).is_file()
    ):
        return open_prior(choice, store)
    return load_prior(choice)


def recipe_of(prior: Prior) -> Recipe:
    rest = [digest(prior.class_shares.tobytes()), prior.header]
    return Recipe(KIND, {"atoms": prior.fingerprint, "rest": digest(rest)})


def publish_prior(store: Store, prior: Prior) -> Entry:
    from priortrack.storage.arrays import publish_arrays

    recipe = recipe_of(prior)
    return store.find(recipe) or publish_arrays(store, recipe, prior.arrays, prior.header)


def save_prior(store: Store, name: str, prior: Prior) -> Entry:
    """Store a prior and point `name` at it."""
    check_name(name)
    entry = publish_prior(store, prior)
    store.objects.put(_name_path(name), seal({"name": name, "key": entry.key}))
    return entry


def remove_name(store: Store, name: str) -> None:
    """Take a prior's name away, after which clean-up may collect it."""
    _read_name(store, name)
    store.objects.delete(_name_path(name))


def list_names(store: Store) -> dict[str, str | None]:
    """Each name with its prior's key, or with None if the record of the name is damaged."""
    names: dict[str, str | None] = {}
    for found in store.objects.list("names"):
        if re.fullmatch(r"names/[0-9a-f]{64}\.json", found.path):
            record = unseal(store.objects.get(found.path) or b"")
            names[record["name"] if record else found.path] = record["key"] if record else None
    return dict(sorted(names.items()))


def key_of(store: Store, name: str) -> str:
    record = unseal(_read_name(store, name))
    if record is None:
        raise InputError(f"the record of the name {name!r} is damaged: learn or import it again")
    return str(record["key"])


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and not text.lower().endswith(".npz")


def check_name(name: str) -> None:
    if name in PACKAGED:
        raise InputError(f"{name!r} names a prior that ships with priortrack: give another --name")
    if not (isinstance(name, str) and is_name(name)):
        raise InputError(
            f"{name!r} cannot name a prior: use up to 100 letters, digits, spaces and ._-+=, "
            "with a letter or digit first and no .npz last"
        )


def _read_name(store: Store, name: str) -> bytes:
    record = store.objects.get(_name_path(name))
    if record is None:
        known = ", ".join(list_names(store))
        mend = f"choose from {known}" if known else "make one with `priortrack learn-prior`"
        raise InputError(f"the store {store.location} has no prior named {name!r}: {mend}")
    return record


def _name_path(name: str) -> str:
    # Hashed, so that a name means the same on file systems that fold case or accents.
    return f"names/{digest(name)}.json"
