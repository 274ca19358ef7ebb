import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
from decimal import Decimal
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Account',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=32, unique=True, verbose_name='Code')),
                ('name', models.CharField(max_length=200, verbose_name='Name')),
                ('kind', models.CharField(choices=[('asset', 'Asset'), ('liability', 'Liability'), ('equity', 'Equity'), ('income', 'Income'), ('expense', 'Expense')], default='expense', max_length=16, verbose_name='Kind')),
                ('role', models.CharField(blank=True, choices=[('expense', 'Expense'), ('input_vat', 'Input VAT'), ('rounding', 'Rounding'), ('prepayment', 'Prepayment'), ('payables', 'Payables'), ('difference', 'Unexplained difference')], help_text='One account has each role. The one for expenses takes the lines that nothing else codes.', max_length=16, verbose_name='Role')),
                ('active', models.BooleanField(default=True, verbose_name='Active')),
            ],
            options={
                'verbose_name': 'Account',
                'verbose_name_plural': 'Accounts',
                'ordering': ['code'],
                'constraints': [models.UniqueConstraint(condition=models.Q(('role', ''), _negated=True), fields=('role',), name='finance_one_account_per_role', violation_error_message='Another account has this role. Take it from that account first.')],
            },
        ),
        migrations.CreateModel(
            name='Invoice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reference', models.CharField(max_length=64, unique=True, verbose_name='Reference')),
                ('number', models.CharField(max_length=200, verbose_name='Invoice number')),
                ('type_code', models.CharField(default='380', help_text='380 is an invoice, and 381 a credit note.', max_length=8, verbose_name='Document type')),
                ('is_credit_note', models.BooleanField(default=False, verbose_name='Credit note')),
                ('occurrence', models.PositiveSmallIntegerField(default=1, verbose_name='Occurrence')),
                ('duplicate_reason', models.TextField(blank=True, verbose_name='Reason for posting the number again')),
                ('issue_date', models.DateField(verbose_name='Issue date')),
                ('due_date', models.DateField(blank=True, null=True, verbose_name='Due date')),
                ('order_reference', models.TextField(blank=True, verbose_name='Order reference')),
                ('payment_reference', models.TextField(blank=True, verbose_name='Payment reference')),
                ('buyer', models.TextField(blank=True, verbose_name='Buyer')),
                ('payee', models.TextField(blank=True, verbose_name='Payee')),
                ('bank_accounts', models.TextField(blank=True, verbose_name='Bank accounts')),
                ('currency', models.CharField(max_length=3, validators=[django.core.validators.RegexValidator('\\A[A-Z]{3}\\Z', 'Enter an ISO 4217 code in capitals, such as EUR.')], verbose_name='Currency')),
                ('allowances', models.DecimalField(decimal_places=2, default=Decimal('0.00'), max_digits=15, verbose_name='Allowances')),
                ('charges', models.DecimalField(decimal_places=2, default=Decimal('0.00'), max_digits=15, verbose_name='Charges')),
                ('net', models.DecimalField(decimal_places=2, max_digits=15, verbose_name='Net')),
                ('tax', models.DecimalField(decimal_places=2, max_digits=15, verbose_name='VAT')),
                ('gross', models.DecimalField(decimal_places=2, max_digits=15, verbose_name='Gross')),
                ('prepaid', models.DecimalField(decimal_places=2, default=Decimal('0.00'), max_digits=15, verbose_name='Prepaid')),
                ('rounding', models.DecimalField(decimal_places=2, default=Decimal('0.00'), max_digits=15, verbose_name='Rounding')),
                ('payable', models.DecimalField(decimal_places=2, max_digits=15, verbose_name='Payable')),
                ('is_reversed', models.BooleanField(default=False, editable=False, verbose_name='Reversed')),
                ('account', models.ForeignKey(blank=True, help_text='Takes allowances and charges, or the net of an invoice without lines.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='finance.account', verbose_name='Account')),
            ],
            options={
                'verbose_name': 'Supplier invoice',
                'verbose_name_plural': 'Supplier invoices',
            },
        ),
        migrations.CreateModel(
            name='JournalEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reference', models.CharField(max_length=64, unique=True, verbose_name='Reference')),
                ('posting_date', models.DateField(db_index=True, verbose_name='Posting date')),
                ('currency', models.CharField(max_length=3, validators=[django.core.validators.RegexValidator('\\A[A-Z]{3}\\Z', 'Enter an ISO 4217 code in capitals, such as EUR.')], verbose_name='Currency')),
                ('description', models.TextField(blank=True, verbose_name='Description')),
                ('line_count', models.PositiveIntegerField(verbose_name='Number of lines')),
                ('invoice', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='entries', to='finance.invoice', verbose_name='Supplier invoice')),
                ('reverses', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='reversal', to='finance.journalentry', verbose_name='Reverses')),
            ],
            options={
                'verbose_name': 'Journal entry',
                'verbose_name_plural': 'Journal entries',
            },
        ),
        migrations.CreateModel(
            name='JournalLine',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('line_no', models.PositiveIntegerField(verbose_name='Line number')),
                ('role', models.CharField(choices=[('expense', 'Expense'), ('input_vat', 'Input VAT'), ('rounding', 'Rounding'), ('prepayment', 'Prepayment'), ('payables', 'Payables'), ('difference', 'Unexplained difference')], max_length=16, verbose_name='Role')),
                ('debit', models.DecimalField(decimal_places=2, default=Decimal('0.00'), max_digits=15, verbose_name='Debit')),
                ('credit', models.DecimalField(decimal_places=2, default=Decimal('0.00'), max_digits=15, verbose_name='Credit')),
                ('account', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='journal_lines', to='finance.account', verbose_name='Account')),
                ('entry', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='lines', to='finance.journalentry', verbose_name='Journal entry')),
            ],
            options={
                'verbose_name': 'Journal line',
                'verbose_name_plural': 'Journal lines',
                'ordering': ['entry_id', 'line_no'],
            },
        ),
        migrations.CreateModel(
            name='Period',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=64, unique=True, verbose_name='Name')),
                ('first_day', models.DateField(verbose_name='First day')),
                ('last_day', models.DateField(verbose_name='Last day')),
                ('is_closed', models.BooleanField(default=False, editable=False, verbose_name='Closed')),
            ],
            options={
                'verbose_name': 'Period',
                'verbose_name_plural': 'Periods',
                'ordering': ['-first_day'],
                'permissions': [('close_period', 'Can close and reopen a period')],
                'constraints': [models.CheckConstraint(condition=models.Q(('first_day__lte', models.F('last_day'))), name='finance_period_in_order', violation_error_message='The last day must not be before the first.')],
            },
        ),
        migrations.CreateModel(
            name='Supplier',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=64, unique=True, verbose_name='Code')),
                ('name', models.CharField(max_length=500, verbose_name='Name')),
                ('vat_id', models.CharField(blank=True, db_index=True, max_length=100, verbose_name='VAT id')),
                ('tax_number', models.CharField(blank=True, max_length=200, verbose_name='Tax number')),
                ('legal_id', models.CharField(blank=True, max_length=200, verbose_name='Company register number')),
                ('address', models.TextField(blank=True, verbose_name='Address')),
                ('country', models.CharField(blank=True, max_length=64, verbose_name='Country')),
                ('bank_accounts', models.TextField(blank=True, help_text='Separate several with commas.', verbose_name='Bank accounts')),
                ('payee', models.CharField(blank=True, help_text='Who is paid, if it is not the supplier.', max_length=500, verbose_name='Payee')),
                ('erp_code', models.CharField(blank=True, max_length=64, verbose_name='ERP code')),
                ('active', models.BooleanField(default=True, verbose_name='Active')),
                ('default_account', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='finance.account', verbose_name='Default account')),
            ],
            options={
                'verbose_name': 'Supplier',
                'verbose_name_plural': 'Suppliers',
                'ordering': ['name', 'code'],
            },
        ),
        migrations.AddField(
            model_name='invoice',
            name='supplier',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='invoices', to='finance.supplier', verbose_name='Supplier'),
        ),
        migrations.CreateModel(
            name='VatGroup',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('group_no', models.PositiveIntegerField(verbose_name='Group number')),
                ('category', models.CharField(blank=True, max_length=32, verbose_name='VAT category')),
                ('rate', models.DecimalField(blank=True, decimal_places=4, max_digits=8, null=True, verbose_name='VAT rate')),
                ('taxable', models.DecimalField(decimal_places=2, max_digits=15, verbose_name='Taxable amount')),
                ('tax', models.DecimalField(decimal_places=2, max_digits=15, verbose_name='VAT')),
                ('invoice', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='vat_groups', to='finance.invoice', verbose_name='Supplier invoice')),
            ],
            options={
                'verbose_name': 'VAT group',
                'verbose_name_plural': 'VAT groups',
                'ordering': ['invoice_id', 'group_no'],
            },
        ),
        migrations.CreateModel(
            name='InvoiceLine',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('line_no', models.PositiveIntegerField(verbose_name='Line number')),
                ('line_id', models.TextField(blank=True, verbose_name="Supplier's line number")),
                ('name', models.TextField(blank=True, verbose_name='Name')),
                ('description', models.TextField(blank=True, verbose_name='Description')),
                ('item_code', models.TextField(blank=True, verbose_name='Item code')),
                ('accounting_reference', models.TextField(blank=True, verbose_name='Accounting reference')),
                ('quantity', models.TextField(blank=True, verbose_name='Quantity')),
                ('unit_price', models.TextField(blank=True, verbose_name='Unit price')),
                ('unit', models.TextField(blank=True, verbose_name='Unit')),
                ('net', models.DecimalField(decimal_places=2, max_digits=15, verbose_name='Net')),
                ('vat_category', models.CharField(blank=True, max_length=32, verbose_name='VAT category')),
                ('vat_rate', models.DecimalField(blank=True, decimal_places=4, max_digits=8, null=True, verbose_name='VAT rate')),
                ('is_informative', models.BooleanField(default=False, help_text='A subtotal or a remark, which is not booked.', verbose_name='For information')),
                ('account', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='finance.account', verbose_name='Account')),
                ('invoice', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='lines', to='finance.invoice', verbose_name='Supplier invoice')),
            ],
            options={
                'verbose_name': 'Invoice line',
                'verbose_name_plural': 'Invoice lines',
                'ordering': ['invoice_id', 'line_no'],
                'constraints': [models.UniqueConstraint(fields=('invoice', 'line_no'), name='finance_invoice_line_key')],
            },
        ),
        migrations.AddConstraint(
            model_name='journalentry',
            constraint=models.UniqueConstraint(condition=models.Q(('reverses', None)), fields=('invoice',), name='finance_one_entry_per_invoice'),
        ),
        migrations.AddConstraint(
            model_name='journalline',
            constraint=models.UniqueConstraint(fields=('entry', 'line_no'), name='finance_journal_line_key'),
        ),
        migrations.AddConstraint(
            model_name='journalline',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('credit', 0), ('debit__gt', 0)), models.Q(('credit__gt', 0), ('debit', 0)), _connector='OR'), name='finance_journal_line_has_one_side'),
        ),
        migrations.AddConstraint(
            model_name='invoice',
            constraint=models.UniqueConstraint(models.F('supplier'), django.db.models.functions.text.Upper(django.db.models.functions.text.Replace(models.F('number'), models.Value(' '), models.Value(''))), models.F('type_code'), models.F('occurrence'), condition=models.Q(('is_reversed', False)), name='finance_invoice_posted_once'),
        ),
        migrations.AddConstraint(
            model_name='invoice',
            constraint=models.CheckConstraint(condition=models.Q(('occurrence', 1), models.Q(('occurrence__gt', 1), models.Q(('duplicate_reason', ''), _negated=True)), _connector='OR'), name='finance_invoice_repeat_has_reason'),
        ),
        migrations.AddConstraint(
            model_name='vatgroup',
            constraint=models.UniqueConstraint(fields=('invoice', 'group_no'), name='finance_vat_group_key'),
        ),
    ]
