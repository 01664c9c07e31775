"""`priortrack learn-prior`."""

from typing import Any

import click

from priortrack.cli import options, output
from priortrack.settings import METHODS, SOLVERS, PriorSettings
from priortrack.tables import class_table


@click.command("learn-prior", context_settings={"show_default": True})
@click.argument("images", nargs=-1, required=True)
@click.option("--name", default="default", help="What `--prior` will call it.")
@options.classes
@click.option("--n-descriptors", default=PriorSettings.n_descriptors, help="How many to sample.")
@click.option("--n-atoms", default=PriorSettings.n_atoms, help="The dictionary's size.")
@click.option("--beta", default=PriorSettings.beta, help="Larger gives sparser codes.")
@click.option("--seed", default=0, help="The same seed gives the same atoms.")
@click.option("--solver", default="native", type=click.Choice(SOLVERS, case_sensitive=False))
@click.option(
    "--method",
    default="sparse",
    type=click.Choice(METHODS, case_sensitive=False),
    help="The paper's learning, or one that it compares.",
)
@click.option("--credit", default="", help="Whose photos these are; kept with the prior.")
@options.flow
def learn_prior(images: tuple[str, ...], as_json: bool, **parameters: Any) -> None:
    """Learn a prior from class folders, VOC folders or flat folders of photos.

    \b
    Example:
      priortrack learn-prior Caltech101 VOC2012 --classes paper --name mine
    """
    from priortrack import flows

    result = flows.learn_prior(list(images), **parameters)
    if as_json:
        output.print_json(result)
        return
    output.print_table(class_table(result))
    click.echo(
        f"\nprior {result['name']!r}: {result['n_atoms']:,} atoms from "
        f"{result['n_descriptors']:,} descriptors, "
        f"held-out objective {result['held_out_objective']:.5f}"
    )
    output.print_stages(result["stages"])
