"""The flows as Prefect deploys them: `priortrack serve` and prefect.yaml point here."""

import priortrack.flows.quiet  # noqa: F401

# isort: split
import prefect

from priortrack.flows import evaluating, learning, sweeping

# Results live in the store, so Prefect keeps none.
learn_prior = prefect.flow(name="learn-prior", persist_result=False)(learning.learn_prior)
evaluate = prefect.flow(name="evaluate", persist_result=False)(evaluating.evaluate)
sweep = prefect.flow(name="sweep", persist_result=False)(sweeping.sweep)
