import approvals.models.case
import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
        ('auth', '__first__'),
        ('ledger', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='ActivityBudget',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('activity', models.CharField(max_length=60, unique=True, verbose_name='activity')),
                ('turns', models.PositiveIntegerField(blank=True, null=True, verbose_name='turns')),
                ('model_calls', models.PositiveIntegerField(blank=True, null=True, verbose_name='model calls')),
                ('tokens', models.PositiveIntegerField(blank=True, null=True, verbose_name='tokens')),
                ('seconds', models.PositiveIntegerField(blank=True, null=True, verbose_name='active seconds')),
            ],
            options={
                'verbose_name': 'budget',
                'verbose_name_plural': 'budgets',
            },
        ),
        migrations.CreateModel(
            name='Counter',
            fields=[
                ('prefix', models.CharField(max_length=8, primary_key=True, serialize=False)),
                ('last', models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='ToolCall',
            fields=[
                ('format', models.PositiveSmallIntegerField(default=1, editable=False, verbose_name='format version')),
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('item', models.CharField(max_length=200, verbose_name='item')),
                ('instance', models.PositiveIntegerField()),
                ('tool', models.CharField(max_length=200, verbose_name='tool')),
                ('input', models.JSONField(default=dict, verbose_name='input')),
                ('state', models.CharField(choices=[('proposed', 'Awaits approval'), ('queued', 'Queued'), ('started', 'Started'), ('unknown', 'Outcome unknown'), ('succeeded', 'Succeeded'), ('failed', 'Failed')], max_length=10, verbose_name='state')),
                ('output', models.JSONField(null=True, verbose_name='output')),
                ('rows', models.JSONField(default=dict)),
                ('row_counts', models.JSONField(default=dict)),
                ('written', models.JSONField(default=list)),
                ('requested_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='requested at')),
                ('finished_at', models.DateTimeField(null=True, verbose_name='finished at')),
            ],
            options={
                'verbose_name': 'tool call',
                'verbose_name_plural': 'tool calls',
                'ordering': ['requested_at'],
            },
        ),
        migrations.CreateModel(
            name='ActivityVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=60, verbose_name='activity')),
                ('number', models.PositiveIntegerField(verbose_name='version')),
                ('bundle', models.JSONField(verbose_name='files')),
                ('edited', models.JSONField(blank=True, default=list, verbose_name='files edited in admin')),
                ('publisher', models.CharField(max_length=150, verbose_name='published by')),
                ('published_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='published at')),
                ('teams', models.ManyToManyField(related_name='activity_versions', to='auth.group', verbose_name='teams')),
            ],
            options={
                'verbose_name': 'activity version',
                'verbose_name_plural': 'activity versions',
            },
        ),
        migrations.CreateModel(
            name='Case',
            fields=[
                ('format', models.PositiveSmallIntegerField(default=1, editable=False, verbose_name='format version')),
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('number', models.CharField(max_length=24, unique=True, verbose_name='number')),
                ('activity', models.CharField(max_length=60, verbose_name='activity')),
                ('title', models.CharField(blank=True, max_length=200, verbose_name='title')),
                ('input', models.JSONField(default=dict, verbose_name='input')),
                ('driver', models.CharField(choices=[('worker', 'Worker'), ('external', 'Outside agent')], default='worker', max_length=10, verbose_name='driver')),
                ('first_number', models.CharField(max_length=24, verbose_name='first number')),
                ('preparers', models.JSONField(default=list, verbose_name='preparers')),
                ('party', models.CharField(blank=True, max_length=200, verbose_name='party')),
                ('reference', models.CharField(blank=True, max_length=200, verbose_name='reference')),
                ('figure', models.CharField(blank=True, max_length=40, verbose_name='amount')),
                ('identity', models.CharField(blank=True, db_index=True, max_length=64)),
                ('due_on', models.DateField(null=True, verbose_name='due date')),
                ('opened_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='opened at')),
                ('changed_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='changed at')),
                ('status', models.CharField(choices=[('running', 'Running'), ('awaiting', 'Awaiting'), ('submitted', 'Submitted'), ('blocked', 'Blocked'), ('finished', 'Finished')], default='running', max_length=10, verbose_name='status')),
                ('block', models.CharField(blank=True, choices=[('stuck', 'Nothing useful can be done'), ('budget', 'The budget is spent'), ('breaker', 'The agent makes no progress'), ('fatal', 'A step failed'), ('upgrade', 'Something that the case needs is no longer installed'), ('conflict', 'Released data has changed'), ('approvers', 'Too few people may accept')], max_length=10, verbose_name='blocked by')),
                ('reason', models.JSONField(blank=True, default=str, verbose_name='reason')),
                ('released', models.BooleanField(default=False, verbose_name='released')),
                ('ports', models.JSONField(default=list, verbose_name='ports')),
                ('phase', models.JSONField(null=True, verbose_name='phase')),
                ('plan', models.JSONField(default=dict, verbose_name='plan state')),
                ('decisions', models.JSONField(default=dict, verbose_name='decisions')),
                ('verdicts', models.JSONField(default=dict, verbose_name='verdicts')),
                ('submission', models.JSONField(null=True, verbose_name='submission')),
                ('rejection', models.JSONField(null=True, verbose_name='last rejection')),
                ('last_event', models.PositiveIntegerField(default=0)),
                ('delivered_event', models.PositiveIntegerField(default=0)),
                ('seen_event', models.PositiveIntegerField(default=0)),
                ('resting', models.BooleanField(default=False)),
                ('lease', models.UUIDField(null=True)),
                ('leased_until', models.DateTimeField(null=True)),
                ('narration', models.TextField(blank=True)),
                ('wake_at', models.DateTimeField(null=True)),
                ('budget', models.JSONField(default=dict, verbose_name='budget')),
                ('turns', models.PositiveIntegerField(default=0, verbose_name='turns')),
                ('model_calls', models.PositiveIntegerField(default=0, verbose_name='model calls')),
                ('input_tokens', models.PositiveBigIntegerField(default=0, verbose_name='input tokens')),
                ('output_tokens', models.PositiveBigIntegerField(default=0, verbose_name='output tokens')),
                ('active_ms', models.PositiveBigIntegerField(default=0, verbose_name='active time in ms')),
                ('last_refusal', models.JSONField(null=True, verbose_name='last refusal')),
                ('idle_turns', models.PositiveSmallIntegerField(default=0)),
                ('lapsed_leases', models.PositiveSmallIntegerField(default=0)),
                ('corrects', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='corrections', to='approvals.case', verbose_name='corrects')),
                ('draft', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='case', to='ledger.draft', verbose_name='draft')),
                ('owner', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='cases', to=settings.AUTH_USER_MODEL, verbose_name='owner')),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='cases', to='approvals.activityversion', verbose_name='version')),
            ],
            options={
                'verbose_name': 'case',
                'verbose_name_plural': 'cases',
            },
        ),
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=255, verbose_name='name')),
                ('file', models.FileField(upload_to=approvals.models.case._stored_name, verbose_name='file')),
                ('size', models.PositiveBigIntegerField(verbose_name='size')),
                ('sha256', models.CharField(max_length=64, verbose_name='SHA-256')),
                ('made_by_tool', models.BooleanField(default=False, verbose_name='made by a tool')),
                ('added_by', models.CharField(max_length=150, verbose_name='added by')),
                ('added_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='added at')),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='documents', to='approvals.case', verbose_name='case')),
            ],
            options={
                'verbose_name': 'document',
                'verbose_name_plural': 'documents',
                'ordering': ['added_at'],
            },
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('format', models.PositiveSmallIntegerField(default=1, editable=False, verbose_name='format version')),
                ('seq', models.PositiveIntegerField()),
                ('type', models.CharField(choices=[('data', 'Data'), ('time', 'Time'), ('human', 'Human'), ('control', 'Control')], max_length=10)),
                ('keys', models.JSONField(default=dict)),
                ('payload', models.JSONField(default=dict)),
                ('files', models.JSONField(default=list)),
                ('instance', models.PositiveIntegerField(null=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('case', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='events', to='approvals.case')),
            ],
            options={
                'ordering': ['seq'],
            },
        ),
        migrations.CreateModel(
            name='OutboxCall',
            fields=[
                ('call', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='outbox', serialize=False, to='approvals.toolcall', verbose_name='tool call')),
                ('approved_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='approved at')),
                ('started_at', models.DateTimeField(null=True, verbose_name='started at')),
            ],
            options={
                'verbose_name': 'approved call',
                'verbose_name_plural': 'outbox',
            },
        ),
        migrations.AddField(
            model_name='toolcall',
            name='case',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='calls', to='approvals.case', verbose_name='case'),
        ),
        migrations.CreateModel(
            name='Card',
            fields=[
                ('format', models.PositiveSmallIntegerField(default=1, editable=False, verbose_name='format version')),
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('kind', models.CharField(choices=[('ask', 'Question'), ('decide', 'Decision'), ('entry', 'New record'), ('execution', 'Work order'), ('acceptance', 'Acceptance'), ('tool_approval', 'Approval to send')], max_length=15, verbose_name='kind')),
                ('topic', models.CharField(max_length=60, verbose_name='topic')),
                ('item', models.CharField(blank=True, max_length=200, verbose_name='item')),
                ('instance', models.PositiveIntegerField(null=True)),
                ('prompt', models.JSONField(verbose_name='prompt')),
                ('basis', models.JSONField(verbose_name='basis')),
                ('body', models.JSONField(verbose_name='content')),
                ('team', models.CharField(max_length=150, verbose_name='team')),
                ('status', models.CharField(choices=[('open', 'Open'), ('answered', 'Answered'), ('void', 'Void')], default='open', max_length=10, verbose_name='status')),
                ('answer', models.JSONField(null=True, verbose_name='answer')),
                ('answered_by', models.CharField(blank=True, max_length=150, verbose_name='answered by')),
                ('sent_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='sent at')),
                ('closed_at', models.DateTimeField(null=True, verbose_name='closed at')),
                ('snoozed_until', models.DateTimeField(null=True, verbose_name='snoozed until')),
                ('assignee', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='assignee')),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='cards', to='approvals.case', verbose_name='case')),
                ('call', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='cards', to='approvals.toolcall')),
            ],
            options={
                'verbose_name': 'card',
                'verbose_name_plural': 'cards',
                'ordering': ['sent_at'],
            },
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('format', models.PositiveSmallIntegerField(default=1, editable=False, verbose_name='format version')),
                ('address', models.CharField(max_length=100)),
                ('counted', models.JSONField(default=list)),
                ('added', models.JSONField(default=list)),
                ('withdrawn', models.JSONField(default=list)),
                ('total', models.PositiveIntegerField(default=0)),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tallies', to='approvals.case')),
            ],
        ),
        migrations.CreateModel(
            name='Wait',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('format', models.PositiveSmallIntegerField(default=1, editable=False, verbose_name='format version')),
                ('kind', models.CharField(choices=[('listen', 'Listen'), ('timer', 'Timer')], max_length=10)),
                ('instance', models.PositiveIntegerField()),
                ('occurrence', models.PositiveIntegerField(default=0)),
                ('event_type', models.CharField(choices=[('data', 'Data'), ('time', 'Time'), ('human', 'Human'), ('control', 'Control')], default='time', max_length=10)),
                ('keys', models.JSONField(default=dict)),
                ('due_at', models.DateTimeField(db_index=True, null=True)),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='waits', to='approvals.case')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.AddConstraint(
            model_name='activityversion',
            constraint=models.UniqueConstraint(fields=('name', 'number'), name='one_version_per_number'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('released', False), ('status', 'finished')), fields=['-opened_at'], name='case_ended'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['-opened_at'], name='case_newest'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['status', '-opened_at'], name='case_by_status'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['owner', '-opened_at'], name='case_by_owner'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['activity', '-opened_at'], name='case_by_activity'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('wake_at__isnull', False)), fields=['wake_at'], name='case_needs_worker'),
        ),
        migrations.AddConstraint(
            model_name='case',
            constraint=models.CheckConstraint(condition=models.Q(('released', False), ('status', 'finished'), _connector='OR'), name='released_case_is_finished'),
        ),
        migrations.AddConstraint(
            model_name='event',
            constraint=models.UniqueConstraint(fields=('case', 'seq'), name='events_in_sequence'),
        ),
        migrations.AddField(
            model_name='outboxcall',
            name='approved_by',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='approved by'),
        ),
        migrations.AddIndex(
            model_name='card',
            index=models.Index(fields=['-sent_at'], name='card_newest'),
        ),
        migrations.AddIndex(
            model_name='card',
            index=models.Index(condition=models.Q(('snoozed_until__isnull', False), ('status', 'open')), fields=['assignee', 'snoozed_until'], name='snoozed_cards_of_person'),
        ),
        migrations.AddIndex(
            model_name='card',
            index=models.Index(condition=models.Q(('status', 'open')), fields=['assignee', 'sent_at'], name='open_cards_of_person'),
        ),
        migrations.AddIndex(
            model_name='card',
            index=models.Index(condition=models.Q(('assignee', None), ('status', 'open')), fields=['team', 'sent_at'], name='unclaimed_cards_of_team'),
        ),
        migrations.AddConstraint(
            model_name='card',
            constraint=models.UniqueConstraint(condition=models.Q(('kind', 'acceptance'), ('status', 'open')), fields=('case',), name='one_open_acceptance'),
        ),
        migrations.AddConstraint(
            model_name='tally',
            constraint=models.UniqueConstraint(fields=('case', 'address'), name='one_tally_per_table'),
        ),
    ]
