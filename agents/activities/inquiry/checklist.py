"""What the admin's set-up checklist asks for on this activity's behalf."""

from collections.abc import Iterator

from django.utils.translation import gettext

from approvals.adminsite.checklist import Step, import_link
from ledger.crm.models import Company


def steps() -> Iterator[Step]:
    yield Step(
        gettext("Import your customers"),
        Company.objects.exists(),
        gettext("A known customer is recognised at once. Any other is entered during its first inquiry."),
        (
            import_link(gettext("Import companies"), "crm.company"),
            import_link(gettext("Import contacts"), "crm.contact"),
        ),
        optional=True,
    )
