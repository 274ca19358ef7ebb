from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from approvals import signals


class MailConfig(AppConfig):
    name = "approvals.mail"
    verbose_name = _("Mail")

    def ready(self) -> None:
        from approvals.mail import errands

        signals.sweeping.connect(errands.start_due)
