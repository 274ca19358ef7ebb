from django.db import models
from django.utils.translation import gettext_lazy as _


class Versioned(models.Model):
    """A row with JSON columns. `format` says which shape they have, so that a later release can migrate them."""

    format = models.PositiveSmallIntegerField(_("format version"), default=1, editable=False)

    class Meta:
        abstract = True
