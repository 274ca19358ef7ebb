"""Try the configured model, and say what is wrong with it."""

from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from agents.worker import exchanges
from agents.worker.providers import ModelConfigError
from agents.worker.providers.checkup import examine


class Command(BaseCommand):
    help = "Send the configured language model four small requests, and say what is wrong and what would mend it."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.MODEL:
            raise CommandError("No model is configured. Set COUNTERSIGN_MODEL to provider:name.")
        try:
            config = exchanges.configured()
        except ModelConfigError as error:
            raise CommandError(str(error)) from error
        self.stdout.write(config.redact(f"{config.model} at {config.base_url}"))
        failed = []
        for finding in examine(config):
            verdict = self.style.SUCCESS("ok    ") if finding.passed else self.style.ERROR("FAILED")
            self.stdout.write(f"{verdict} {finding.subject}: {finding.detail}")
            if not finding.passed:
                self.stdout.write(f"       {finding.remedy}")
                failed.append(finding.subject)
        if failed:
            raise CommandError(f"The model failed: {', '.join(failed)}.")
