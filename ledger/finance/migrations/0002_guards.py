from django.db import migrations

from ledger.finance import guards
from ledger.triggers import AppendOnly


class Migration(migrations.Migration):
    dependencies = [("finance", "0001_initial")]

    operations = [
        AppendOnly("InvoiceLine"),
        AppendOnly("VatGroup"),
        AppendOnly("JournalEntry"),
        AppendOnly("JournalLine"),
        migrations.RunPython(guards.install, guards.remove),
    ]
