"""An activity as web processes and workers both hold it: its published files, parsed."""

import json
import tomllib
from functools import cached_property
from typing import Any, Literal

from approvals import cmmn, dmn
from approvals.activities.acceptance_spec import Chain
from approvals.activities.manifest import Manifest
from approvals.shapes import Shape, Values

MANIFEST = "activity.toml"
PLAN = "plan.cmmn"
MANUAL = "manual.md"
# The approval chain as an admin has changed it. It goes over the manifest's.
CHAIN_FILE = "chain.json"


class Bundle(Shape):
    """Everything that a version fixes. Python is only named here; it is installed as code."""

    format: Literal[1] = 1
    package: str
    files: dict[str, str]
    input_schema: Values = {}
    tool_schemas: dict[str, Values] = {}
    # What its steps add to the manifest, what they know of the tables, and their workflows by name.
    implied: Values = {}
    step_tables: dict[str, Values] = {}
    step_flows: dict[str, str] = {}

    def ending(self, suffix: str) -> dict[str, str]:
        return {name: text for name, text in self.files.items() if name.endswith(suffix)}


def merged(first: Values, second: Values) -> Values:
    """Tables and lists are joined. Of two plain values, the first stands."""
    both = dict(first)
    for name, value in second.items():
        own = both.setdefault(name, value)
        if isinstance(own, dict) and isinstance(value, dict):
            both[name] = merged(own, value)
        elif isinstance(own, list) and isinstance(value, list):
            both[name] = [*own, *(each for each in value if each not in own)]
    return both


class Activity:
    def __init__(self, bundle: Bundle, number: int = 0) -> None:
        self.bundle = bundle
        self.number = number

    @cached_property
    def manifest(self) -> Manifest:
        written = tomllib.loads(self.bundle.files[MANIFEST])
        if CHAIN_FILE in self.bundle.files and isinstance(written.get("acceptance"), dict):
            written["acceptance"] |= json.loads(self.bundle.files[CHAIN_FILE])
        return Manifest.model_validate(merged(written, self.bundle.implied))

    @property
    def chain_edits(self) -> Values:
        """The keys of the approval chain that an admin has changed."""
        return dict(json.loads(self.bundle.files.get(CHAIN_FILE, "{}")))

    @cached_property
    def written_chain(self) -> Chain:
        """The manifest's own, without an admin's changes."""
        written = tomllib.loads(self.bundle.files[MANIFEST])["acceptance"]
        return Chain.model_validate({key: written[key] for key in Chain.model_fields if key in written})

    @cached_property
    def plan(self) -> cmmn.Model:
        return cmmn.parse(self.bundle.files[PLAN].encode())

    @cached_property
    def decision_files(self) -> dict[str, dmn.Decisions]:
        return {name: self.parse_decisions(name) for name in self.bundle.ending(".dmn")}

    @cached_property
    def decisions(self) -> dict[str, dmn.Decisions]:
        """For each decision's name, the model that holds it."""
        return {name: model for model in self.decision_files.values() for name in model.names}

    @property
    def manual(self) -> str:
        return self.bundle.files.get(MANUAL, "")

    def parse_decisions(self, file: str) -> dmn.Decisions:
        sources = {name: text.encode() for name, text in self.bundle.ending(".dmn").items()}
        return dmn.parse(sources.pop(file), imports=list(sources.values()))

    def decide(self, name: str, inputs: dict[str, Any]) -> dmn.DecisionResult:
        return self.decisions[name].evaluate(name, inputs)

    def qualified(self, path: str) -> str:
        """A manifest's `module:function`, with the activity's package in place of a leading dot."""
        return self.bundle.package + path if path.startswith(".") else path

    def tools_of(self, item: str) -> list[str]:
        """The item's declared tools, and every decision."""
        return [*self.manifest.item(item).tools, *self.decisions]
