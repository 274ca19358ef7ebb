from django.db import models
from django.utils import timezone

from approvals.models.case import Case
from approvals.models.formats import Versioned


class Event(Versioned):
    class Type(models.TextChoices):
        DATA = "data"
        TIME = "time"
        HUMAN = "human"
        CONTROL = "control"

    case = models.ForeignKey(Case, models.PROTECT, related_name="events", db_index=False)
    seq = models.PositiveIntegerField()
    type = models.CharField(max_length=10, choices=Type)
    keys = models.JSONField(default=dict)
    payload = models.JSONField(default=dict)
    files = models.JSONField(default=list)
    # The plan item instance that took the event. Until one does, it is kept for a later listener.
    instance = models.PositiveIntegerField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["seq"]
        constraints = [models.UniqueConstraint(fields=["case", "seq"], name="events_in_sequence")]

    def __str__(self) -> str:
        return f"{self.type} {self.seq}"


class Wait(Versioned):
    """A task that listens for an event until a deadline, or a timer of the plan."""

    class Kind(models.TextChoices):
        LISTEN = "listen"
        TIMER = "timer"

    case = models.ForeignKey(Case, models.PROTECT, related_name="waits")
    kind = models.CharField(max_length=10, choices=Kind)
    instance = models.PositiveIntegerField()
    occurrence = models.PositiveIntegerField(default=0)
    event_type = models.CharField(max_length=10, choices=Event.Type, default=Event.Type.TIME)
    keys = models.JSONField(default=dict)
    # Null once it is due: its time event is recorded, and the row goes when that is delivered.
    due_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.instance}"
