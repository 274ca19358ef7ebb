import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

from ledger.triggers import AppendOnly


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("format", models.PositiveSmallIntegerField(default=1, verbose_name="Format version")),
                ("revisions", models.JSONField(blank=True, default=dict, verbose_name="Revisions")),
                ("last_position", models.PositiveIntegerField(default=0, verbose_name="Last position")),
                ("released", models.BooleanField(default=False, verbose_name="Released")),
            ],
            options={
                "verbose_name": "Draft",
                "verbose_name_plural": "Drafts",
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("format", models.PositiveSmallIntegerField(default=1, verbose_name="Format version")),
                ("actor", models.CharField(max_length=200, verbose_name="Actor")),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="Time")),
                (
                    "draft",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="ledger.draft",
                        verbose_name="Draft",
                    ),
                ),
            ],
            options={
                "verbose_name": "Release",
                "verbose_name_plural": "Releases",
            },
        ),
        migrations.CreateModel(
            name="TrailEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("chain", models.CharField(max_length=64, verbose_name="Chain")),
                ("seq", models.PositiveIntegerField(verbose_name="Number")),
                ("format", models.PositiveSmallIntegerField(verbose_name="Format version")),
                ("kind", models.CharField(max_length=64, verbose_name="Kind")),
                ("actor", models.TextField(blank=True, verbose_name="Actor")),
                ("at", models.DateTimeField(verbose_name="Time")),
                ("data", models.JSONField(blank=True, verbose_name="Data")),
                ("hash", models.CharField(max_length=64, verbose_name="Hash")),
            ],
            options={
                "verbose_name": "Trail entry",
                "verbose_name_plural": "Trail entries",
                "constraints": [models.UniqueConstraint(fields=("chain", "seq"), name="trail_entry_seq")],
            },
        ),
        migrations.CreateModel(
            name="DraftRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("address", models.CharField(max_length=200, verbose_name="Address")),
                ("key", models.JSONField(verbose_name="Key")),
                ("key_text", models.TextField(editable=False)),
                ("position", models.PositiveIntegerField(verbose_name="Position")),
                ("values", models.JSONField(verbose_name="Values")),
                ("base", models.JSONField(blank=True, null=True, verbose_name="Based on")),
                ("origins", models.JSONField(default=list, verbose_name="Authors and sources")),
                ("gaps", models.JSONField(blank=True, default=list, verbose_name="Gaps")),
                ("has_gaps", models.BooleanField(default=False, editable=False)),
                ("doubtful", models.BooleanField(default=False, verbose_name="Doubtful")),
                ("search_text", models.TextField(editable=False)),
                (
                    "draft",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="ledger.draft",
                        verbose_name="Draft",
                    ),
                ),
            ],
            options={
                "verbose_name": "Draft row",
                "verbose_name_plural": "Draft rows",
                "indexes": [models.Index(fields=["draft", "address", "position"], name="draft_row_position")],
                "constraints": [models.UniqueConstraint(fields=("draft", "address", "key_text"), name="draft_row_key")],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("address", models.CharField(max_length=200, verbose_name="Address")),
                ("key", models.JSONField(verbose_name="Key")),
                ("row_id", models.CharField(max_length=255, verbose_name="Row id")),
                ("before", models.JSONField(blank=True, null=True, verbose_name="Before")),
                ("after", models.JSONField(verbose_name="After")),
                (
                    "release",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="changes",
                        to="ledger.release",
                        verbose_name="Release",
                    ),
                ),
            ],
            options={
                "verbose_name": "Row change",
                "verbose_name_plural": "Row changes",
                "indexes": [
                    models.Index(fields=["release", "address"], name="change_release"),
                    models.Index(fields=["address", "row_id"], name="change_row"),
                ],
            },
        ),
        AppendOnly("release"),
        AppendOnly("change"),
        AppendOnly("trailentry"),
    ]
