from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ExchangesConfig(AppConfig):
    name = "agents.exchanges"
    verbose_name = _("Language model")

    def ready(self) -> None:
        from agents.exchanges import accounting
        from approvals.audit.export import listing_model_calls

        listing_model_calls.connect(accounting.calls_of)
