"""The REST side of a turn, for the product's own workers and for outside agents alike."""

from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from agents.protocol.actions import Step, Turn
from agents.turns import leases, posts
from approvals.api import records
from approvals.api.idempotency import ApiView
from approvals.cases import access, downloads
from approvals.cases.outputs import TOOL_OUTPUT
from approvals.models import ActivityVersion, Case


class TurnView(ApiView):
    scope = "turns"
    harness = True


class Claim(TurnView):
    def post(self, request: Request, case_id: UUID) -> Response:
        cases = access.visible(self.actor) if isinstance(self.actor, User) else Case.objects.all()
        get_object_or_404(cases.values("pk"), pk=case_id)
        return Response(leases.claim(case_id, self.actor).stored(), status=201)


class Actions(TurnView):
    def post(self, request: Request, lease_id: UUID) -> Response:
        return Response(posts.take_turn(lease_id, self.actor, Turn.model_validate(request.data)).stored())


class Steps(TurnView):
    def post(self, request: Request, lease_id: UUID) -> Response:
        return Response(
            posts.take_step(lease_id, self.actor, Step.model_validate(request.data), settings.MODEL).stored()
        )


class Result(TurnView):
    def post(self, request: Request, lease_id: UUID) -> Response:
        return Response(posts.report(lease_id, self.actor, TOOL_OUTPUT.validate_python(request.data)).stored())


class Renewal(TurnView):
    def post(self, request: Request, lease_id: UUID) -> Response:
        leases.renew(lease_id, self.actor)
        return Response(status=204)


class Activity(TurnView):
    def get(self, request: Request, lease_id: UUID) -> Response:
        case = leases.live(lease_id, self.actor).case
        return Response(ActivityVersion.objects.values_list("bundle", flat=True).get(pk=case.version_id))


class File(TurnView):
    def get(self, request: Request, lease_id: UUID, file_id: UUID) -> HttpResponseBase:
        case = leases.live(lease_id, self.actor).case
        return downloads.response(get_object_or_404(case.documents, pk=file_id))


class Ledger(TurnView):
    def get(self, request: Request, lease_id: UUID, address: str) -> Response:
        case = leases.live(lease_id, self.actor).case
        access.require_table_of_case(case, address)
        return records.overlaid(request, case.draft, address)
