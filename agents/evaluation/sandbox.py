"""The process in which samples run. It has a database and files of its own, so the real ledger never sees them."""

import multiprocessing
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import django
from django.conf import settings

from agents.evaluation.samples import Sample, SampleError
from agents.evaluation.scores import Score
from ledger.refusals import RefusalError

_MEASURED = ("MODEL", "MODEL_KEY", "MODEL_URL", "MODEL_TIMEOUT", "MODEL_MODE", "ROUTINES")


def evaluate(samples: Sequence[Sample]) -> Iterator[Score]:
    """Every sample is checked before the first costs anything. Raises `SampleError`."""
    fresh = multiprocessing.get_context("spawn")
    measured = {name: getattr(settings, name) for name in _MEASURED}
    with (
        tempfile.TemporaryDirectory(prefix="countersign-evaluate-") as folder,
        ProcessPoolExecutor(1, fresh, _set_up, (Path(folder), measured)) as process,
    ):
        process.submit(_install).result()
        for sample in samples:
            process.submit(_check, sample).result()
        for sample in samples:
            yield process.submit(_run, sample).result()


def _set_up(folder: Path, measured: dict[str, object]) -> None:
    """Before Django is set up, so that it never learns of the real database, store, broker or mail server."""
    for name, value in measured.items():
        setattr(settings, name, value)
    settings.DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": folder / "evaluation.sqlite3",
            "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},
        }
    }
    files = {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": folder / "files"}}
    settings.STORAGES = {**settings.STORAGES, "default": files}
    settings.BROKER_URL = "memory://"
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    django.setup()


def _install() -> None:
    from django.core.management import call_command

    from agents import testing

    call_command("migrate", verbosity=0)
    testing.publish(*settings.ACTIVITIES)


def _check(sample: Sample) -> None:
    from agents.evaluation import trials

    with _undone(sample):
        trials.expected_rows(sample)
        trials.stock(sample)


def _run(sample: Sample) -> Score:
    from agents.evaluation import trials

    with _undone(sample):
        return trials.run(sample)


@contextmanager
def _undone(sample: Sample) -> Iterator[None]:
    """Each sample meets an empty ledger, and no outage that an earlier one met."""
    from django.db import transaction

    try:
        with transaction.atomic():
            yield
            transaction.set_rollback(True)
    except RefusalError as refusal:
        raise SampleError(f"{sample.folder}: {refusal}") from None
