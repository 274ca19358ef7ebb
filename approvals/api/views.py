"""Cases, cards and released rows over REST."""

import json
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api import records
from approvals.api.idempotency import ApiView
from approvals.cards import answering
from approvals.cases import access, opening, steering
from approvals.models import Card, Case, Event
from ledger import dictionary, overlay
from ledger.messages import Message, render


def _rendered(data: Any) -> Any:
    if isinstance(data, dict):
        if data.keys() == {"id", "params"}:
            return render(Message.model_validate(data), gettext)
        return {name: _rendered(value) for name, value in data.items()}
    return [_rendered(each) for each in data] if isinstance(data, list) else data


def _case(case: Case) -> dict[str, Any]:
    return {
        "id": case.pk,
        "number": case.number,
        "status": case.status,
        "released": case.released,
        "blocked_reason": _rendered(case.reason) if case.block else None,
        "phase": _rendered(case.phase),
        "ports": case.ports,
        "usage": {name: getattr(case, name) for name in ("turns", "model_calls", "input_tokens", "output_tokens")},
    }


def _card(card: Card, user: User) -> dict[str, Any]:
    common = {name: getattr(card, name) for name in ("id", "topic", "status", "prompt", "basis")}
    return dict(_rendered(common | card.body), can_answer=access.can_answer(user, card))


class PersonView(ApiView):
    @property
    def user(self) -> User:
        assert isinstance(self.actor, User)  # noqa: S101
        return self.actor

    def case(self, case_id: UUID) -> Case:
        return get_object_or_404(access.visible(self.user), pk=case_id)

    def valid(self, serializer: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        given = serializer(data=self.request.data)
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)


class Opening(serializers.Serializer[Any]):
    activity = serializers.CharField()
    title = serializers.CharField(default="", allow_blank=True, max_length=200)
    input = serializers.JSONField(default=dict)
    driver = serializers.ChoiceField(Case.Driver.values, default=Case.Driver.WORKER)
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), default=list)


class NewEvent(serializers.Serializer[Any]):
    type = serializers.ChoiceField(Event.Type.values)
    keys = serializers.JSONField(default=dict)
    payload = serializers.JSONField(default=dict)
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), default=list)


class Reason(serializers.Serializer[Any]):
    reason = serializers.CharField()


class Cases(PersonView):
    scope = "cases"

    def post(self, request: Request) -> Response:
        given = self.valid(Opening)
        return Response(
            _case(opening.open_case(self.user, given.pop("activity"), given=given.pop("input"), **given)), 201
        )


class OneCase(PersonView):
    def get(self, request: Request, case_id: UUID) -> Response:
        return Response(_case(self.case(case_id)))


class Events(PersonView):
    scope = "cases"

    def post(self, request: Request, case_id: UUID) -> Response:
        case, given = self.case(case_id), self.valid(NewEvent)
        steering.post_event(case.pk, self.user, given["type"], given["keys"], given["payload"], given["files"])
        return Response(status=202)


class Termination(PersonView):
    scope = "cases"

    def post(self, request: Request, case_id: UUID) -> Response:
        steering.terminate(self.case(case_id).pk, self.user, self.valid(Reason)["reason"])
        return Response(_case(self.case(case_id)))


class CardsOfCase(PersonView):
    ordering = "sent_at"

    def get(self, request: Request, case_id: UUID) -> Response:
        cards = self.case(case_id).cards.all()
        if status := request.query_params.get("status"):
            cards = cards.filter(status=status)
        return self.get_paginated_response([_card(card, self.user) for card in self.paginate_queryset(cards) or ()])


class Answer(PersonView):
    scope = "cards"

    def post(self, request: Request, card_id: UUID) -> Response:
        card = get_object_or_404(Card, pk=card_id, case__in=access.visible(self.user))
        data = request.data
        given = json.loads(data.get("answer", "{}")) if isinstance(data, QueryDict) else data
        answering.answer(card, self.user, given, request.FILES.getlist("files"))
        card.refresh_from_db()
        return Response(_card(card, self.user))


class Ledger(PersonView):
    def get(self, request: Request, address: str) -> Response:
        table = dictionary.table(address)
        if released_by := request.query_params.get("released_by"):
            case = self.case(serializers.UUIDField().run_validation(released_by))
            page = self.paginate_queryset(overlay.released_by(case.pk, address).only("pk")) or []
            found = overlay.records(table, table.released.filter(pk__in=[row.pk for row in page]).order_by("pk"))
            return self.get_paginated_response([{"key": each.key, "values": each.values} for each in found])
        access.require_table(self.user, address)
        return records.overlaid(request, None, address)
