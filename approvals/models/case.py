import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from approvals.cards.bodies import TEXT
from approvals.models.activity import ActivityVersion
from approvals.models.formats import Versioned
from ledger.messages import Text
from ledger.models import Draft


class Case(Versioned):
    """One run of an activity. Change it only through `approvals.cases.unit_of_work.changing`."""

    class Status(models.TextChoices):
        RUNNING = "running", _("Running")
        AWAITING = "awaiting", _("Waiting")
        SUBMITTED = "submitted", _("Submitted")
        BLOCKED = "blocked", _("Blocked")
        FINISHED = "finished", _("Finished")

    class Block(models.TextChoices):
        STUCK = "stuck", _("Nothing useful can be done")
        BUDGET = "budget", _("The agent has reached its limit")
        BREAKER = "breaker", _("The agent makes no progress")
        FATAL = "fatal", _("A step failed")
        UPGRADE = "upgrade", _("Something that the case needs is no longer installed")
        CONFLICT = "conflict", _("Released data has changed")
        APPROVERS = "approvers", _("Too few people may accept")

    class Driver(models.TextChoices):
        WORKER = "worker", _("Worker")
        EXTERNAL = "external", _("Outside agent")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    number = models.CharField(_("number"), max_length=24, unique=True)
    activity = models.CharField(_("activity"), max_length=60)
    version = models.ForeignKey(ActivityVersion, models.PROTECT, related_name="cases", verbose_name=_("version"))
    draft = models.OneToOneField(Draft, models.PROTECT, related_name="case", verbose_name=_("draft"))
    title = models.CharField(_("title"), max_length=200, blank=True)
    input = models.JSONField(_("input"), default=dict)
    driver = models.CharField(_("driver"), max_length=10, choices=Driver, default=Driver.WORKER)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        db_index=False,
        related_name="cases",
        verbose_name=_("owner"),
    )
    # Who owned the case until they left its team. Until it has a new owner, a lead reassigns it as their work.
    left_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("left by")
    )
    corrects = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="corrections", verbose_name=_("corrects")
    )
    split_from = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="further_cases", verbose_name=_("split from")
    )
    led_from = models.ForeignKey("self", models.PROTECT, null=True, related_name="+", verbose_name=_("opened from"))
    # The number of the first case in a line of corrections, which the corrected rows are keyed by.
    first_number = models.CharField(_("first number"), max_length=24, db_index=True)
    preparers = models.JSONField(_("preparers"), default=list)

    party = models.CharField(_("party"), max_length=200, blank=True)
    reference = models.CharField(_("reference"), max_length=200, blank=True)
    figure = models.CharField(_("amount"), max_length=40, blank=True)
    # Equal in two cases that are about the same thing.
    identity = models.CharField(max_length=64, blank=True, db_index=True)
    due_on = models.DateField(_("due date"), null=True)
    opened_at = models.DateTimeField(_("opened at"), default=timezone.now)
    changed_at = models.DateTimeField(_("changed at"), default=timezone.now)

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.RUNNING)
    block = models.CharField(_("blocked by"), max_length=10, choices=Block, blank=True)
    reason = models.JSONField(_("reason"), default=str, blank=True)
    released = models.BooleanField(_("released"), default=False)
    ports = models.JSONField(_("ports"), default=list)
    phase = models.JSONField(_("phase"), null=True)

    plan = models.JSONField(_("plan state"), default=dict)
    decisions = models.JSONField(_("decisions"), default=dict)
    verdicts = models.JSONField(_("verdicts"), default=dict)
    submission = models.JSONField(_("submission"), null=True)
    rejection = models.JSONField(_("last rejection"), null=True)

    # Three positions in the case's sequence of events: recorded, handed to the plan, and seen by a turn.
    last_event = models.PositiveIntegerField(default=0)
    delivered_event = models.PositiveIntegerField(default=0)
    seen_event = models.PositiveIntegerField(default=0)
    resting = models.BooleanField(default=False)

    # These two spare each change some queries. See `Casework.has`, and `trail.append`, for which null means unknown.
    absent_parts = models.JSONField(default=list, editable=False)
    trail_head = models.JSONField(null=True, editable=False)

    lease = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)
    # What the model has said so far in the turn under way.
    narration = models.TextField(blank=True)
    # How far the tool under way has got, as a message.
    tool_progress = models.JSONField(null=True, editable=False)
    # Set while a worker is needed: when the sweep should take the message or the lease for lost.
    wake_at = models.DateTimeField(null=True)
    # When a review last brought the case to its rechecks.
    rechecked_at = models.DateTimeField(null=True)

    budget = models.JSONField(_("budget"), default=dict)
    turns = models.PositiveIntegerField(_("turns"), default=0)
    model_calls = models.PositiveIntegerField(_("model calls"), default=0)
    input_tokens = models.PositiveBigIntegerField(_("input tokens"), default=0)
    output_tokens = models.PositiveBigIntegerField(_("output tokens"), default=0)
    active_ms = models.PositiveBigIntegerField(_("active time in ms"), default=0)
    last_refusal = models.JSONField(_("last refusal"), null=True)
    idle_turns = models.PositiveSmallIntegerField(default=0)
    lapsed_leases = models.PositiveSmallIntegerField(default=0)

    class Meta:
        verbose_name = _("case")
        verbose_name_plural = _("cases")
        indexes = [
            models.Index(
                fields=["-opened_at"], condition=models.Q(status="finished", released=False), name="case_ended"
            ),
            models.Index(fields=["-opened_at"], name="case_newest"),
            models.Index(fields=["status", "-opened_at"], name="case_by_status"),
            models.Index(fields=["owner", "-opened_at"], name="case_by_owner"),
            models.Index(fields=["activity", "-opened_at"], name="case_by_activity"),
            models.Index(fields=["wake_at"], condition=models.Q(wake_at__isnull=False), name="case_needs_worker"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(released=False) | models.Q(status="finished"), name="released_case_is_finished"
            )
        ]

    def __str__(self) -> str:
        return self.number

    def get_absolute_url(self) -> str:
        return reverse("case", args=[self.pk])

    @property
    def why(self) -> Text:
        """Why the case is blocked, or why it finished without release."""
        return TEXT.validate_python(self.reason)

    @property
    def finished(self) -> bool:
        return self.status == Case.Status.FINISHED


def _stored_name(document: "Document", _name: str) -> str:
    return f"cases/{document.case_id}/{document.pk}"


class Document(models.Model):
    """A file of a case, as it came. Its own name is only ever shown, never used as a path."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    case = models.ForeignKey(Case, models.PROTECT, related_name="documents", verbose_name=_("case"))
    name = models.CharField(_("name"), max_length=255)
    file = models.FileField(_("file"), upload_to=_stored_name)
    size = models.PositiveBigIntegerField(_("size"))
    sha256 = models.CharField("SHA-256", max_length=64, db_index=True)
    made_by_tool = models.BooleanField(_("made by a tool"), default=False)
    added_by = models.CharField(_("added by"), max_length=150)
    added_at = models.DateTimeField(_("added at"), default=timezone.now)

    class Meta:
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        ordering = ["added_at"]

    def __str__(self) -> str:
        return self.name

    def read(self, size: int = -1) -> bytes:
        with self.file.open("rb") as file:
            return bytes(file.read(size))


class Subject(models.Model):
    """One thing that a case is about, hashed."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="subjects")
    digest = models.CharField(max_length=64, db_index=True)

    def __str__(self) -> str:
        return self.digest


class Tally(Versioned):
    """The rows that a table should have: those that code counted, with what people added or withdrew."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="tallies")
    address = models.CharField(max_length=100)
    counted = models.JSONField(default=list)
    added = models.JSONField(default=list)
    withdrawn = models.JSONField(default=list)
    total = models.PositiveIntegerField(default=0)
    # The highest number that a row has ever had, in this case or in those that it corrects.
    last_number = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "address"], name="one_tally_per_table")]

    def __str__(self) -> str:
        return f"{self.address}: {self.total}"
