"""Which credentials reach a REST view. Whether the actor may touch a given case is for the services to say."""

from typing import TYPE_CHECKING

from django.utils.translation import gettext as _
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from approvals.accounts.models import Scope, Token
from approvals.accounts.roles import Harness

if TYPE_CHECKING:
    from rest_framework.views import APIView


class HasScope(BasePermission):
    """Reading needs `read`, and anything else the view's `scope`. The harness needs the view's `harness = True`."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        actor: object = request.user
        if isinstance(actor, Harness):
            return bool(getattr(view, "harness", False))
        if not isinstance(request.auth, Token):
            return False
        if not hasattr(view, str(request.method).lower()):
            return True  # There is no handler to guard, and 405 says more than 403 would.
        scope = Scope.READ if request.method in SAFE_METHODS else getattr(view, "scope", None)
        if scope is None:
            return False
        if scope not in request.auth.scopes:
            message = _("This token lacks the scope “%(scope)s”. Ask for one that has it.") % {"scope": scope}
            raise PermissionDenied(message, code="missing_scope")
        return True
