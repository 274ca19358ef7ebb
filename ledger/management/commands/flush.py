from typing import Any

from django.core.management.commands import flush
from django.db import connections

from ledger import triggers


class Command(flush.Command):
    """Django's own `flush`, which tests rely on, and which the append-only triggers would stop."""

    def handle(self, *args: Any, **options: Any) -> None:
        with triggers.lifted(connections[options["database"]]):
            super().handle(*args, **options)
