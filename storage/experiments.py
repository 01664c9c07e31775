"""Records of evaluations and sweeps, and their reports."""

from priortrack.errors import InputError
from priortrack.report.record import Record, short
from priortrack.storage.entries import DamagedEntryError, Entry, Recipe, seal, unseal
from priortrack.storage.store import Store

KIND = "experiment"
REPORTS = "reports"
_RECORD = "record.json"
_LATEST = "latest-experiment.json"


def publish_record(store: Store, recipe: Recipe, record: Record) -> None:
    """The manifest has what a list of experiments shows."""
    info = {
        "flow": record.flow,
        "dataset": record.dataset,
        "trackers": sorted({row["tracker"] for row in record.rows}),
        "n_points": len(record.rows),
        "n_sequences": len(record.attributes),
        "best_auc": record.rows[0]["auc"],
    }
    folder = store.new_folder(KIND)
    store.publish(recipe, info, folder, store.write_files(folder, {_RECORD: record.to_json()}))


def read_record(store: Store, entry: Entry) -> Record:
    return Record.from_json(store.read_file(entry, _RECORD))


def mark_latest(store: Store, record: Record) -> None:
    store.objects.put(_LATEST, seal({"key": record.key}))


def save_page(store: Store, record: Record, page: bytes) -> str:
    """Returns its path or URL."""
    store.objects.put(path := page_path(record.key), page)
    return f"{store.location}/{path}"


def page_path(key: str) -> str:
    return f"{REPORTS}/{short(key)}.html"


def list_experiments(store: Store) -> list[Entry]:
    """The oldest first, without any whose manifest is damaged."""
    sound = (entry for entry in store.survey(KIND) if isinstance(entry, Entry))
    return sorted(sound, key=lambda entry: entry.time)


def open_record(store: Store, name: str | None) -> Record:
    """By the start of its key. With no name, the experiment that was run last."""
    keys = [key for _, key in store.list_keys(KIND)]
    if not keys:
        raise InputError(
            f"the store {store.location} has no experiment: check --store, or run evaluate or sweep"
        )
    start = name or (unseal(store.objects.get(_LATEST) or b"") or {}).get("key", "")
    matches = [key for key in keys if key.startswith(start.strip().lower())]
    if len(matches) != 1:
        fault = f"{len(matches) or 'no'} experiments start with {name!r}"
        raise InputError(
            f"{fault if name else 'the last experiment is not known'}: "
            "name one from `priortrack report --list`"
        )
    try:
        return read_record(store, store.require(KIND, matches[0]))
    except DamagedEntryError as error:
        raise InputError(f"{error}: repeat its evaluate or sweep, which reuses its runs") from None
