import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('crm', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='CustomerTerms',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('quote_by_description', models.BooleanField(default=False, help_text='Lines without a part number need no question.', verbose_name='Quote by description')),
                ('company', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='terms', to='crm.company', verbose_name='Company')),
            ],
            options={
                'verbose_name': 'Customer terms',
                'verbose_name_plural': 'Customer terms',
            },
        ),
        migrations.CreateModel(
            name='Inquiry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.CharField(max_length=64, unique=True, verbose_name='Inquiry number')),
                ('subject', models.TextField(blank=True, verbose_name='Subject')),
                ('received_on', models.DateField(db_index=True, default=django.utils.timezone.localdate, verbose_name='Received on')),
                ('due_date', models.DateField(blank=True, null=True, verbose_name='Due date')),
                ('build_quantity', models.PositiveIntegerField(blank=True, help_text='How many boards the customer wants.', null=True, validators=[django.core.validators.MinValueValidator(1)], verbose_name='Build quantity')),
                ('line_total', models.PositiveIntegerField(default=0, verbose_name='Number of lines')),
                ('outcome', models.CharField(choices=[('quote', 'Quote'), ('decline', 'Decline')], default='quote', max_length=10, verbose_name='Outcome')),
                ('active', models.BooleanField(default=True, verbose_name='Active')),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='inquiries', to='crm.company', verbose_name='Company')),
                ('contact', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='inquiries', to='crm.contact', verbose_name='Contact')),
            ],
            options={
                'verbose_name': 'Inquiry',
                'verbose_name_plural': 'Inquiries',
            },
        ),
        migrations.CreateModel(
            name='BomLine',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('line_no', models.PositiveIntegerField(verbose_name='Line')),
                ('mpn', models.CharField(blank=True, db_index=True, help_text="The manufacturer's, exactly as the customer wrote it.", max_length=650, verbose_name='Part number')),
                ('manufacturer', models.TextField(blank=True, verbose_name='Manufacturer')),
                ('description', models.TextField(blank=True, verbose_name='Description')),
                ('value', models.TextField(blank=True, verbose_name='Value')),
                ('footprint', models.TextField(blank=True, verbose_name='Footprint')),
                ('designators', models.TextField(blank=True, verbose_name='Designators')),
                ('supplier_part', models.TextField(blank=True, verbose_name="Distributor's number")),
                ('quantity', models.DecimalField(blank=True, decimal_places=6, help_text='Per board. Empty if unknown.', max_digits=15, null=True, validators=[django.core.validators.MinValueValidator(0)], verbose_name='Quantity')),
                ('quantity_text', models.TextField(blank=True, verbose_name='Quantity as written')),
                ('dnp', models.BooleanField(default=False, verbose_name='Do not populate')),
                ('by_description', models.BooleanField(default=False, verbose_name='Quote by description')),
                ('remark', models.TextField(blank=True, verbose_name='Remark')),
                ('active', models.BooleanField(default=True, verbose_name='Active')),
                ('inquiry', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='lines', to='sales.inquiry', verbose_name='Inquiry')),
            ],
            options={
                'verbose_name': 'BOM line',
                'verbose_name_plural': 'BOM lines',
            },
        ),
        migrations.CreateModel(
            name='BomLayout',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('signature', models.CharField(max_length=255, verbose_name='Header signature')),
                ('mapping', models.JSONField(blank=True, default=dict, verbose_name='Column mapping')),
                ('company', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='bom_layouts', to='crm.company', verbose_name='Company')),
            ],
            options={
                'verbose_name': 'BOM layout',
                'verbose_name_plural': 'BOM layouts',
                'constraints': [models.UniqueConstraint(fields=('company', 'signature'), name='bom_layout_key')],
            },
        ),
        migrations.AddConstraint(
            model_name='inquiry',
            constraint=models.CheckConstraint(condition=models.Q(('number', ''), _negated=True), name='inquiry_has_number'),
        ),
        migrations.AddConstraint(
            model_name='inquiry',
            constraint=models.CheckConstraint(condition=models.Q(('build_quantity__gt', 0)), name='inquiry_build_quantity_positive'),
        ),
        migrations.AddConstraint(
            model_name='inquiry',
            constraint=models.CheckConstraint(condition=models.Q(('outcome__in', ['quote', 'decline'])), name='inquiry_outcome_known'),
        ),
        migrations.AddConstraint(
            model_name='bomline',
            constraint=models.UniqueConstraint(fields=('inquiry', 'line_no'), name='bom_line_key'),
        ),
        migrations.AddConstraint(
            model_name='bomline',
            constraint=models.CheckConstraint(condition=models.Q(('quantity__gte', 0)), name='bom_line_quantity_not_negative'),
        ),
    ]
