"""`priortrack prior`."""

from pathlib import Path
from typing import Any

import click

from priortrack.cli import options, output
from priortrack.errors import InputError


@click.group()
def prior() -> None:
    """List, show, export, import and remove named priors.

    \b
    Example:
      priortrack prior export mine mine.npz
    """


@prior.command("list")
@options.together(options.store, options.as_json)
def list_priors(store: str | None, as_json: bool) -> None:
    """List the store's priors.

    \b
    Example:
      priortrack prior list
    """
    from priortrack.storage import Store, open_prior
    from priortrack.storage.priors import list_names

    opened, rows = Store.existing(store), []
    for name, key in list_names(opened).items():
        try:
            found = open_prior(name, opened)
            facts: dict[str, Any] = {
                "atoms": len(found.atoms),
                "classes": len(found.classes),
                "descriptors": found.details.get("n_descriptors"),
                "objective": found.details.get("held_out_objective"),
            }
        except InputError:
            facts = {"damaged": True}
        rows.append({"name": name, "key": key if as_json else str(key)[:12], **facts})
    output.print_rows("priors", rows, as_json)


@prior.command()
@click.argument("name")
@click.argument("file", type=Path)
@options.store
def export(name: str, file: Path, store: str | None) -> None:
    """Write a prior to one file, which --prior and `prior import` open.

    \b
    Example:
      priortrack prior export mine mine.npz
    """
    from priortrack.storage import open_prior

    open_prior(name, store).save(file)


@prior.command("import")
@click.argument("file", type=Path)
@click.option("--name", help="[default: the file's name]")
@click.option("--replace", is_flag=True, help="Take the name from another prior.")
@options.store
def import_prior(file: Path, name: str | None, replace: bool, store: str | None) -> None:
    """Put a prior's file in the store.

    \b
    Example:
      priortrack prior import theirs.npz --name theirs
    """
    from priortrack.prior import load_prior
    from priortrack.storage import Store
    from priortrack.storage.priors import list_names, recipe_of, save_prior

    loaded, opened, name = load_prior(file), Store(store), name or file.stem
    if not replace and list_names(opened).get(name) not in (None, recipe_of(loaded).key):
        raise InputError(f"another prior is named {name!r}: give another --name, or --replace")
    save_prior(opened, name, loaded)


@prior.command()
@click.argument("name")
@options.store
def remove(name: str, store: str | None) -> None:
    """Take a prior's name away. `cache gc --older-than` may then collect it.

    \b
    Example:
      priortrack prior remove mine
    """
    from priortrack.storage import Store
    from priortrack.storage.priors import remove_name

    remove_name(Store.existing(store), name)


@prior.command()
@click.argument("name", required=False, metavar="[NAME|FILE]")
@options.together(options.figure, options.store)
def show(name: str | None, out: Path, store: str | None) -> None:
    """Draw a prior's atoms by class, and its learning curve. The default is the packaged prior.

    \b
    Example:
      priortrack prior show mine --out mine.png
    """
    from priortrack.figures import figure_file
    from priortrack.figures.atoms import draw_prior
    from priortrack.storage.priors import choose_prior

    with figure_file(out) as figure:
        draw_prior(figure, choose_prior(name, store))
