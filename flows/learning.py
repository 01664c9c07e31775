"""The learn-prior flow: images -> descriptors -> dictionary -> codes -> a named prior."""

import dataclasses
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from priortrack import tasks
from priortrack.demo import write_photos
from priortrack.flows.request import Request
from priortrack.prior import Prior
from priortrack.redaction import Redactor
from priortrack.settings import PriorSettings
from priortrack.storage.entries import Entry, Recipe
from priortrack.storage.priors import check_name, read_prior, save_prior
from priortrack.tables import class_table
from priortrack.tasks.prior_recipes import Photos, PriorRecipes

if TYPE_CHECKING:
    from priortrack.tasks.cluster import Cluster

logger = logging.getLogger(__name__)


def learn_prior(
    images: list[str | Path] | None = None,
    name: str | None = None,
    *,
    classes: str | Path | None = None,
    n_descriptors: int = PriorSettings.n_descriptors,
    n_atoms: int = PriorSettings.n_atoms,
    beta: float = PriorSettings.beta,
    seed: int = 0,
    solver: str = "native",
    method: str = "sparse",
    credit: str = "",
    store: str | Path | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> dict[str, Any]:
    """Learn a prior from folders of photos, and store it under `name`, or as `default`.

    With no `images`, it learns from the demo's photos, as `demo`. Returns what `priortrack
    learn-prior --json` prints.
    """
    parameters = dict(locals())
    if images is None:
        images = [write_photos(platformdirs.user_cache_path("priortrack") / "demo-photos")]
        name = name or "demo"
    name = "default" if name is None else name
    check_name(name)
    settings = PriorSettings.of({key: parameters[key] for key in PriorSettings.names()})
    recipes = PriorRecipes(Photos.find(images, classes), settings)
    request = Request("learn-prior", parameters, Redactor())

    def learn() -> dict[str, Any]:
        stages = PriorStages(recipes, request)
        entries = stages.descriptors(), stages.dictionary(), stages.codes()
        prior = _assemble(request, recipes, credit, *entries)
        result = {
            "name": name,
            "key": save_prior(request.store, name, prior).key,
            "store": request.store.location,
            "n_atoms": len(prior.atoms),
            **{key: value for key, value in prior.details.items() if key != "curve"},
            "stages": request.tally.summary(),
        }
        request.table("descriptors-by-class", class_table(result))
        return result

    return request.answer(recipes.photos.roots, learn)


class PriorStages:
    """Each stage's entry: from the store, or computed after whatever it needs."""

    def __init__(self, recipes: PriorRecipes, request: Request) -> None:
        self._recipes, self._request = recipes, request

    def descriptors(self) -> Entry:
        return self._ensure(self._recipes.descriptors, "extract_descriptors")

    def dictionary(self) -> Entry:
        return self._ensure(self._recipes.dictionary, "learn_atoms", self.descriptors)

    def codes(self) -> Entry:
        return self._ensure(
            self._recipes.codes, "code_descriptors", self.descriptors, self.dictionary
        )

    def _ensure(self, recipe: Recipe, stage: str, *needs: Callable[[], Entry]) -> Entry:
        store, tally = self._request.store, self._request.tally
        if entry := store.find(recipe):
            tally.reused(recipe)
            return entry
        inputs = [need() for need in needs]

        def compute(cluster: "Cluster") -> Entry:
            logger.info("computing the %s", recipe.kind)
            # By name, for the stages import Dask and Numba, which a cached answer does without.
            entry: Entry = getattr(tasks, stage)(self._recipes, store, cluster, *inputs)
            tally.computed(recipe)
            return entry

        return self._request.stage(recipe.kind, compute)


def _assemble(
    request: Request,
    recipes: PriorRecipes,
    credit: str,
    descriptors: Entry,
    dictionary: Entry,
    codes: Entry,
) -> Prior:
    from priortrack.storage.arrays import read_array

    details = {
        "settings": recipes.settings.as_dict(),
        "n_descriptors": descriptors.info["n_descriptors"],
        "counts": descriptors.info["counts"],
        **{key: dictionary.info[key] for key in ("held_out_objective", "n_replaced", "curve")},
        "mean_active_atoms": codes.info["mean_active_atoms"],
        "credit": credit,
        "made_from": {entry.kind: entry.key for entry in (descriptors, dictionary, codes)},
    }
    shares, classes = read_array(request.store, codes, "class_shares"), descriptors.info["classes"]
    bare = read_prior(request.store, dictionary)
    return dataclasses.replace(bare, classes=tuple(classes), class_shares=shares, details=details)
