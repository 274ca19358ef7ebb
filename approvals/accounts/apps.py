from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "approvals.accounts"
    verbose_name = _("Access")

    def ready(self) -> None:
        from approvals import signals
        from approvals.accounts.models import StoredReply

        signals.sweeping.connect(StoredReply.forget_old)
