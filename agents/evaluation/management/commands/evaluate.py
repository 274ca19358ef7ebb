"""Run sample cases against the configured model, and report how right it was and what it cost."""

from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from agents.evaluation import samples, sandbox
from agents.evaluation.scores import Report, Score
from agents.worker import exchanges
from agents.worker.providers import ModelConfigError

_COUNTS = {
    "cards": "cards",
    "turns": "turns",
    "model_calls": "calls",
    "input_tokens": "tokens in",
    "output_tokens": "tokens out",
}
_SHOWN_FAULTS = 5


class Command(BaseCommand):
    help = "Run cases with expected rows against the configured model, in a throwaway ledger, and report the results."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folders", nargs="*", type=Path, help="by default, each activity's `evaluation` folder")
        parser.add_argument("--json", action="store_true", help="print the whole report as JSON")

    def handle(self, *args: Any, folders: list[Path], json: bool, **options: Any) -> None:
        try:
            if settings.MODEL:
                exchanges.configured()
            cases = [sample for folder in folders or _shipped() for sample in samples.find(folder.resolve())]
            scores = self._as_json(cases) if json else self._as_table(cases)
        except (samples.SampleError, ModelConfigError) as error:
            raise CommandError(str(error)) from error
        if failed := sum(score.failed_calls for score in scores):
            raise CommandError(f"{failed} calls got no reply, so this does not measure the model. Run check_model.")

    def _as_json(self, cases: Sequence[samples.Sample]) -> list[Score]:
        scores = list(sandbox.evaluate(cases))
        report = Report(model=settings.MODEL, mode=settings.MODEL_MODE, routines=settings.ROUTINES, scores=scores)
        self.stdout.write(report.model_dump_json(indent=2))
        return scores

    def _as_table(self, cases: Sequence[samples.Sample]) -> list[Score]:
        width, scores = max(len("case"), *(len(each.folder.name) for each in cases)), []
        model = f"{settings.MODEL}, {settings.MODEL_MODE} mode" if settings.MODEL else "No language model"
        self.stdout.write(f"{model}, routines {'on' if settings.ROUTINES else 'off'}\n\n")
        self.stdout.write(_line("case", width, ["right", *_COUNTS.values(), "seconds"], "ending"))
        for score in sandbox.evaluate(cases):
            scores.append(score)
            self.stdout.write(_line(score.case, width, _figures([score]), score.ending))
        self.stdout.write(_line("all", width, _figures(scores), ""))
        right, cells = sum(each.right for each in scores), sum(each.cells for each in scores)
        flawless = sum(not each.faults and each.ending == "submitted" for each in scores)
        accuracy = right / cells if cells else 1
        self.stdout.write(f"\nAccuracy: {accuracy:.1%} of cells. Submitted with no fault: {flawless} of {len(scores)}.")
        for score in (each for each in scores if each.faults):
            more = [f"and {len(score.faults) - _SHOWN_FAULTS} more"] if score.faults[_SHOWN_FAULTS:] else []
            self.stdout.write("\n  ".join([f"\n{score.case}", *score.faults[:_SHOWN_FAULTS], *more]))
        return scores


def _shipped() -> list[Path]:
    folders = (Path(str(resources.files(package) / "evaluation")) for package in settings.ACTIVITIES)
    return [folder for folder in folders if folder.is_dir()]


def _figures(scores: Sequence[Score]) -> list[str]:
    def total(name: str) -> Any:
        return sum(getattr(score, name) for score in scores)

    return [f"{total('right')}/{total('cells')}", *(str(total(name)) for name in _COUNTS), f"{total('seconds'):.1f}"]


def _line(name: str, width: int, figures: Sequence[str], ending: str) -> str:
    widths = [7, *map(len, _COUNTS.values()), 7]
    return "  ".join([name.ljust(width), *map(str.rjust, figures, widths), ending]).rstrip()
