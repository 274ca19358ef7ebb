"""The REST side of model calls. Only the harness's credential reaches it, since the budgets rest on its reports."""

from uuid import UUID

from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents.exchanges import accounting, workflows
from agents.protocol.exchanges import FlowRun, MemberQuery, Membership, ModelReply, ModelRequest
from agents.turns import leases
from approvals.accounts.roles import Harness
from approvals.api.idempotency import ApiView


class IsHarness(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        actor: object = request.user
        return isinstance(actor, Harness)


class HarnessView(ApiView):
    permission_classes = [IsHarness]
    harness = True


class Exchanges(HarnessView):
    def post(self, request: Request, lease_id: UUID) -> Response:
        return Response(accounting.begin(lease_id, ModelRequest.model_validate(request.data)).stored())


class Reply(HarnessView):
    def post(self, request: Request, lease_id: UUID, exchange_id: UUID) -> Response:
        return Response(accounting.finish(lease_id, exchange_id, ModelReply.model_validate(request.data)).stored())


class FlowRuns(HarnessView):
    def post(self, request: Request, lease_id: UUID) -> Response:
        workflows.record(lease_id, FlowRun.model_validate(request.data))
        return Response(status=204)


class Members(HarnessView):
    def get(self, request: Request, lease_id: UUID) -> Response:
        leases.live(lease_id, self.actor)
        query = MemberQuery.model_validate(request.query_params.dict())
        return Response(Membership(member=workflows.is_member(query.team, query.username)).stored())
