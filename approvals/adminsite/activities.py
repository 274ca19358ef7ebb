"""The published activities, as the admin's forms and filters offer them."""

from django.utils.translation import gettext

from approvals.activities import versions
from approvals.activities.manifest import Manifest


def manifests() -> list[Manifest]:
    return [versions.activity(version.pk).manifest for version in versions.current()]


def choices() -> list[tuple[str, str]]:
    return [(each.name, gettext(each.label)) for each in manifests()]
