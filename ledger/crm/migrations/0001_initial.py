import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Company',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, unique=True, verbose_name='Company name')),
                ('code', models.CharField(blank=True, help_text='Its number in your ERP, if any.', max_length=64, verbose_name='ERP code')),
                ('domain', models.CharField(blank=True, db_index=True, help_text='What follows the @ in its addresses.', max_length=253, verbose_name='Mail domain')),
                ('language', models.CharField(choices=[('en', 'English'), ('zh-hans', 'Simplified Chinese')], default='en', help_text='For letters.', max_length=10, verbose_name='Language')),
                ('active', models.BooleanField(default=True, verbose_name='Active')),
            ],
            options={
                'verbose_name': 'Company',
                'verbose_name_plural': 'Companies',
                'constraints': [models.CheckConstraint(condition=models.Q(('name', ''), _negated=True), name='company_has_name'), models.CheckConstraint(condition=models.Q(('language__in', ['en', 'zh-hans'])), name='company_language_known'), models.UniqueConstraint(condition=models.Q(('code', ''), _negated=True), fields=('code',), name='company_code_unique', violation_error_message='Another company has this ERP code. Use that company, or change the code.')],
            },
        ),
        migrations.CreateModel(
            name='Contact',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='Contact name')),
                ('email', models.EmailField(blank=True, db_index=True, max_length=254, verbose_name='Email')),
                ('phone', models.CharField(blank=True, max_length=64, verbose_name='Phone')),
                ('active', models.BooleanField(default=True, verbose_name='Active')),
                ('company', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='contacts', to='crm.company', verbose_name='Company')),
            ],
            options={
                'verbose_name': 'Contact',
                'verbose_name_plural': 'Contacts',
                'constraints': [models.UniqueConstraint(fields=('company', 'name'), name='contact_key'), models.CheckConstraint(condition=models.Q(('name', ''), _negated=True), name='contact_has_name')],
            },
        ),
    ]
