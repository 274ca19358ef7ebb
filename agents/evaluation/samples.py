"""A sample case: a folder with `case.toml` and the files that the case is opened with."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pydantic
from pydantic_core import to_jsonable_python

from approvals.shapes import Shape, Values, problems_in

DESCRIPTION = "case.toml"


class SampleError(Exception):
    """A folder or a case.toml cannot be used. The text names it, and the cause."""


class Description(Shape):
    format: Literal[1] = 1
    activity: str
    input: Values = {}
    released: dict[str, list[Values]] = pydantic.Field(default={}, description="Rows that the ledger holds before.")
    answers: dict[str, Values] = pydantic.Field(default={}, description="By topic. Other cards are taken as offered.")
    expected: dict[str, list[Values]] = pydantic.Field(min_length=1)


@dataclass(frozen=True)
class Sample:
    folder: Path
    description: Description

    @property
    def files(self) -> dict[str, bytes]:
        paths = (path for path in sorted(self.folder.iterdir()) if path.is_file() and not path.name.startswith("."))
        return {path.name: path.read_bytes() for path in paths if path.name != DESCRIPTION}


def find(folder: Path) -> list[Sample]:
    """The cases at any depth, so a folder may also be a single case."""
    if not (found := sorted(folder.rglob(DESCRIPTION))):
        raise SampleError(f"{folder} holds no {DESCRIPTION}. Give a folder of cases, each in a folder of its own.")
    return [Sample(path.parent, _read(path)) for path in found]


def _read(path: Path) -> Description:
    try:
        # TOML has dates of its own, and a case's input is JSON.
        return Description.model_validate(to_jsonable_python(tomllib.loads(path.read_text("utf-8-sig"))))
    except pydantic.ValidationError as error:
        faults = "; ".join(problems_in(error))
        raise SampleError(f"{path}: {faults}") from error
    except UnicodeDecodeError as error:
        raise SampleError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise SampleError(f"{path}: {error}") from error
