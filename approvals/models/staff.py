"""What routing needs to know of people: their managers, their limits, their absences and everyone's holidays."""

from datetime import date
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Position(models.Model):
    """A person with no such row has no manager and no limit."""

    person = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="position", verbose_name=_("person")
    )
    manager = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("manager")
    )
    limit = models.DecimalField(
        _("approval limit"),
        max_digits=18,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("The most that this person may approve, in the base currency. Blank means no limit."),
    )

    class Meta:
        verbose_name = _("manager and limit")
        verbose_name_plural = _("managers and limits")

    def __str__(self) -> str:
        return str(self.person)

    def clean(self) -> None:
        above, seen = self.manager_id, set()
        while above is not None and above not in seen:
            if above == self.person_id:
                raise ValidationError({"manager": _("Nobody can be their own manager, directly or through others.")})
            seen.add(above)
            above = Position.objects.filter(person=above).values_list("manager", flat=True).first()


class Absence(models.Model):
    """The days on which a deputy answers a person's cards."""

    class Phase(models.TextChoices):
        PLANNED = "planned", _("Planned")
        CURRENT = "current", _("Away now")
        OVER = "over", _("Over")

    person = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="absences", verbose_name=_("person")
    )
    first_day = models.DateField(_("first day"))
    last_day = models.DateField(_("last day"))
    deputy = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("deputy"))
    # The phase that the cards have last been moved for. Authority goes by the days alone.
    phase = models.CharField(_("status"), max_length=10, choices=Phase, editable=False, db_index=True)

    class Meta:
        verbose_name = _("absence")
        verbose_name_plural = _("absences")
        ordering = ["first_day"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(first_day__lte=models.F("last_day")),
                name="absence_ends_after_it_begins",
                violation_error_message=_("The last day cannot be before the first."),
            )
        ]

    def __str__(self) -> str:
        return f"{self.person}: {self.first_day} – {self.last_day}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.phase = self.phase_on(timezone.localdate())
        super().save(*args, **kwargs)

    def phase_on(self, day: date) -> "Absence.Phase":
        if day < self.first_day:
            return Absence.Phase.PLANNED
        return Absence.Phase.CURRENT if day <= self.last_day else Absence.Phase.OVER

    def clean(self) -> None:
        if not (self.person_id and self.first_day and self.last_day):
            return
        if self.deputy_id == self.person_id:
            raise ValidationError({"deputy": _("Nobody can be their own deputy. Choose a colleague.")})
        others = Absence.objects.filter(person=self.person_id).exclude(pk=self.pk)
        if others.filter(first_day__lte=self.last_day, last_day__gte=self.first_day).exists():
            raise ValidationError(_("These days overlap another absence of the same person. End that one first."))


class Holiday(models.Model):
    """Days on which nobody works, and which therefore count for no due time."""

    LONGEST = 62

    name = models.CharField(_("name"), max_length=100)
    first_day = models.DateField(_("first day"))
    last_day = models.DateField(_("last day"), blank=True, help_text=_("Leave it empty for a single day."))

    class Meta:
        verbose_name = _("holiday")
        verbose_name_plural = _("holidays")
        ordering = ["first_day"]

    def __str__(self) -> str:
        return f"{self.name}: {self.first_day} – {self.last_day}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.last_day = self.last_day or self.first_day
        super().save(*args, **kwargs)

    def clean(self) -> None:
        days = (self.last_day - self.first_day).days + 1 if self.first_day and self.last_day else 1
        if days < 1:
            raise ValidationError({"last_day": _("The last day cannot be before the first.")})
        # A mistyped year would silence every reminder.
        if days > self.LONGEST:
            problem = _("A holiday can last %(days)s days at most. Check the year.") % {"days": self.LONGEST}
            raise ValidationError({"last_day": problem})
