from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class PurchasingConfig(AppConfig):
    name = "ledger.purchasing"
    verbose_name = _("Purchasing")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from ledger.dictionary import register
        from ledger.purchasing import checks, lock_rules, models, sheets
        from ledger.releases import usernames

        register(
            models.OrderLine,
            key=["order", "line"],
            search=["description", "item_code", "supplier_item_code"],
            upsert=True,
            arrange=sheets.orders,
            checks=[checks.order_lines],
            lock=lock_rules.of_order,
        )
        register(
            models.GoodsReceipt,
            key=["number", "order", "line"],
            upsert=True,
            arrange=sheets.receipts,
            checks=[checks.receipts],
            lock=lock_rules.of_order,
        )
        register(models.Billing, key=["invoice", "number"], immutable=True, lock=lock_rules.billing)
        usernames.follow("purchasing.order_line", "buyer")
