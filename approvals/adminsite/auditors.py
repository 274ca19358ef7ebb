"""Auditors view the admin's pages and change nothing, with no permissions to keep in step."""

from typing import Any

from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import User

from approvals.accounts.roles import is_agent, is_auditor

# A receiver's address may itself be a secret.
_CLOSED = ("webhooks",)


def audits(user: object) -> bool:
    return isinstance(user, User) and user.is_active and is_auditor(user) and not is_agent(user)


class AuditorBackend(BaseBackend):
    """It signs nobody in."""

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        app_label, _, codename = perm.partition(".")
        return codename.startswith("view_") and self.has_module_perms(user_obj, app_label)

    def has_module_perms(self, user_obj: Any, app_label: str) -> bool:
        return app_label not in _CLOSED and audits(user_obj)
