import os
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser
from django.db import connections

from approvals.accounts.passwords import generate_password
from approvals.services.sweep import forget_rings, sweep
from config.operations import memory
from config.operations.processes import Sweep, Web, Worker, listen, supervise


class Command(BaseCommand):
    help = "Migrates, publishes the activities, and runs web, worker and sweep in one process on loopback."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="add sample users, master data and cases")

    def handle(self, *args: Any, port: int, demo: bool, **options: Any) -> None:
        # First, so that a second start fails before it touches the database. Requests wait until all is ready.
        with listen("127.0.0.1", port) as listener:
            settings.API_URL = f"http://127.0.0.1:{listener.getsockname()[1]}"
            if not os.environ.get("COUNTERSIGN_BASE_URL"):
                settings.BASE_URL = settings.API_URL
            memory.run_apart(partial(self._prepare, demo))
            # The broker may be in memory, so it knows of no work that was queued before now.
            forget_rings()
            connections.close_all()
            supervise([Web(listener), Worker(), Sweep(sweep)], self._announce)

    def _prepare(self, demo: bool) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        call_command("publish", verbosity=0, stdout=self.stdout)
        if not User.objects.filter(is_superuser=True).exists():
            self._create_admin()
        if demo:
            call_command("demo", stdout=self.stdout)
        self.stdout.flush()

    def _create_admin(self) -> None:
        if User.objects.filter(username="admin").exists():
            self.stderr.write("There is no administrator. Add one with the command `createsuperuser`.")
            return
        password = generate_password()
        User.objects.create_superuser("admin", password=password)
        self.stdout.write(f"The administrator's password is shown only this once:\n  {'admin':<10} {password}")

    def _announce(self) -> None:
        self.stdout.write(
            f"Countersign is at {settings.BASE_URL}, with its data in {settings.DATA_DIR}. Ctrl-C stops it."
        )
        self.stdout.flush()
