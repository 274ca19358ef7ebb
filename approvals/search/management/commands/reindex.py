from typing import Any

from django.core.management.base import BaseCommand
from django.db import transaction

from approvals.models import Case
from approvals.search import index
from approvals.search.models import Indexed


class Command(BaseCommand):
    help = "Makes every case's search terms anew, as after a change to a table's search fields."

    def handle(self, *args: Any, **options: Any) -> None:
        case_ids = list(Case.objects.values_list("pk", flat=True))
        for case_id in case_ids:
            with transaction.atomic():
                case = Case.objects.select_for_update(no_key=True).select_related("draft").get(pk=case_id)
                Indexed.objects.filter(case=case).update(digest="")
                index.refresh(case)
        self.stdout.write(f"Cases indexed: {len(case_ids)}.")
