"""Settings as frozen dataclasses that check themselves, and those of a prior."""

import contextlib
import dataclasses
import difflib
import importlib.util
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from priortrack.errors import InputError, check_choice, check_integer, check_number

SOLVERS = ("native", "spams")
METHODS = ("sparse", "random", "kmeans", "pca")  # The paper's own, and those that it compares.
MAX_ATOMS = 16_384  # The Gram matrix is then 1 GiB.
LEAST_PENALTY = 1e-5  # Below this, float32 rounding outweighs it.
MAX_SEED = 2**63 - 1

_Value = TypeVar("_Value")


def setting(
    default: _Value, low: float = 0, high: float = math.inf, choices: tuple[_Value, ...] = ()
) -> _Value:
    """A field of the default's type, with its allowed range or choices."""
    limits = {"low": low, "high": high, "choices": choices}
    return dataclasses.field(default=default, metadata=limits)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Values may be text, as typed on a command line. They are stored as their field's type."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(field, getattr(self, field.name)))

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in dataclasses.fields(cls)]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        check_names(values, cls.names())
        return cls(**values)

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


@dataclass(frozen=True, kw_only=True)
class DictionarySettings(Settings):
    n_atoms: int = setting(1024, 1, MAX_ATOMS)
    beta: float = setting(0.15, LEAST_PENALTY)
    seed: int = setting(0, 0, MAX_SEED)
    solver: str = setting("native", choices=SOLVERS)
    method: str = setting("sparse", choices=METHODS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.solver == "spams":
            check_spams()

    def check_supply(self, n_descriptors: int) -> None:
        if n_descriptors < max(self.n_atoms, 2):
            raise InputError(
                f"{n_descriptors} descriptors are too few for n_atoms={self.n_atoms}: "
                "give more descriptors or images, or ask for fewer atoms"
            )


@dataclass(frozen=True, kw_only=True)
class PriorSettings(DictionarySettings):
    n_descriptors: int = setting(200_000, 2, 100_000_000)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_supply(self.n_descriptors)


def check_penalties(lambda1: float, lambda2: float) -> None:
    check_number("lambda1", lambda1, 0, 1e9)
    check_number("lambda2", lambda2, 0, 1e9)
    if max(lambda1, lambda2) < LEAST_PENALTY:
        raise InputError(
            f"lambda1 or lambda2 must be at least {LEAST_PENALTY}: with no penalty, no code is best"
        )


def check_spams() -> None:
    if importlib.util.find_spec("spams") is None:
        raise InputError("the spams solver is not installed: install the package spams-bin")


def check_names(given: Mapping[str, Any], known: list[str]) -> None:
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name.lower(), known, n=1)
            mend = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
            raise InputError(f"there is no setting {name!r}: {mend if known else 'it takes none'}")


def _checked(field: dataclasses.Field[Any], value: Any) -> Any:
    kind: Any = type(field.default)
    limits = field.metadata
    if isinstance(value, str):
        value = value.strip().lower()
        with contextlib.suppress(ValueError, KeyError):  # The checks below word the refusal.
            value = {"true": True, "false": False}[value] if kind is bool else kind(value)
    if limits["choices"] or kind is bool:
        check_choice(field.name, value, limits["choices"] or (True, False))
    else:
        check = check_integer if kind is int else check_number
        check(field.name, value, limits["low"], limits["high"])
    return kind(value)
