from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from config.backups import layout, restoring


class Command(BaseCommand):
    help = "Fills a new database, SQLite or PostgreSQL, from a backup of either. Then it migrates and checks the trail."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="what `backup` wrote")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            manifest = restoring.restore(file)
        except layout.BackupError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"Nothing was restored: {error}") from error
        rows = sum(table.rows for table in manifest.tables.values())
        self.stdout.write(f"Restored {rows:,} rows, as they were at {manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC.")
        for name in manifest.missing_files:
            self.stderr.write(f"The file {name} was already gone when the backup was taken.")
        call_command("verify_trail", stdout=self.stdout, stderr=self.stderr)
