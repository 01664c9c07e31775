"""Cleaning a store."""

import re
import shutil
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from priortrack.storage import experiments, priors
from priortrack.storage.entries import DamagedEntryError
from priortrack.storage.objects import Listed
from priortrack.storage.store import Store

# Clean-up touches nothing else, whatever shares the folder or the bucket.
_DATA_FOLDER = re.compile(r"data/\w+/[0-9a-f]{32}(?=/)")
_PAGE = re.compile(r"reports/[0-9a-f]{12}\.html")


@dataclass
class Collected:
    n_entries: int = 0
    n_folders: int = 0
    n_bytes: int = 0


def broken_names(store: Store) -> list[str]:
    """Names whose record is damaged, or whose prior has no manifest."""
    keys = {key for _, key in store.list_keys(priors.KIND)}
    return [name for name, key in priors.list_names(store).items() if key not in keys]


def collect_garbage(
    store: Store, grace: timedelta, older_than: timedelta | None = None, dry_run: bool = False
) -> Collected:
    """Remove damaged entries, those older than `older_than`, and files that no entry owns.

    Unowned files may be a running flow's, so they stay for `grace`. A named prior always stays.
    """
    now, named, collected = datetime.now(UTC), set(priors.list_names(store).values()), Collected()
    folders: dict[str, list[Listed]] = defaultdict(list)
    for found in store.objects.list("data"):  # Before the manifests, so that no new one is missed.
        if match := _DATA_FOLDER.match(found.path):
            folders[match[0]].append(found)

    pages = [page for page in store.objects.list(experiments.REPORTS) if _PAGE.fullmatch(page.path)]
    kept_pages = set()
    keeps_priors, released = bool(broken_names(store)), set()
    for entry in store.survey(by_hash=True):
        is_kept = entry.kind == priors.KIND and (entry.key in named or None in named)
        if isinstance(entry, DamagedEntryError):
            keeps_priors |= is_kept  # What is left of it may still be rescued by hand.
        elif is_kept or older_than is None or now - entry.time < older_than:
            folders.pop(entry.folder, None)
            if entry.kind == experiments.KIND:
                kept_pages.add(experiments.page_path(entry.key))
            continue
        else:
            released.add(entry.folder)
        if not is_kept:
            collected.n_entries += 1
            if not dry_run:
                store.discard(entry.kind, entry.key)

    for folder, files in folders.items():
        is_settled = now - max(file.modified for file in files) >= grace
        is_kept = keeps_priors and folder.startswith(f"data/{priors.KIND}/")
        if folder in released or (is_settled and not is_kept):
            collected.n_folders += 1
            collected.n_bytes += sum(file.size for file in files)
            if not dry_run:
                _delete(store, folder, files)
    for page in pages:
        if page.path not in kept_pages:
            collected.n_bytes += page.size
            if not dry_run:
                store.objects.delete(page.path)
    return collected


def _delete(store: Store, folder: str, files: list[Listed]) -> None:
    if store.objects.folder:
        shutil.rmtree(store.objects.folder / folder, ignore_errors=True)
    else:
        list(store.objects.map(store.objects.delete, (file.path for file in files)))
