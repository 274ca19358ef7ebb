from uuid import UUID

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from approvals import signals


class TurnsConfig(AppConfig):
    name = "agents.turns"
    verbose_name = _("Agents")

    def ready(self) -> None:
        signals.worker_wanted.connect(ring)


def ring(case_id: UUID, **_: object) -> None:
    # Celery is slow to import, and most commands never ring.
    from agents.worker.tasks import work_on

    work_on.delay(str(case_id))
