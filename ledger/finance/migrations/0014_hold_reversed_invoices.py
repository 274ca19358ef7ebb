from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def hold_reversed_invoices(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """They may have been paid before payments were recorded. One that is posted again takes over the hold."""
    invoices, hold = apps.get_model("finance", "Invoice").objects, apps.get_model("finance", "PaymentHold")
    earlier = invoices.filter(is_reversed=True, is_direct_debit=False, hold=None, allocations=None).exclude(payable=0)
    reason = "Posted before payments were recorded. Let it go if it is still unpaid."
    holds = [hold(invoice_id=pk, reason=reason, held_by="upgrade") for pk in earlier.values_list("pk", flat=True)]
    hold.objects.bulk_create(holds, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("finance", "0013_bank_statements")]

    operations = [migrations.RunPython(hold_reversed_invoices, migrations.RunPython.noop)]
