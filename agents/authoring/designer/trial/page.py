"""The page on which a design is tried."""

from typing import Any

import pydantic
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext

from agents.authoring.designer.trial import readings, sandbox, scene
from agents.authoring.designer.trial.moves import Move, Script
from agents.authoring.designer.workspace import Workspace
from approvals.activities.activity import Activity
from ledger.refusals import RefusalError
from ledger.text.formats import said


def respond(space: Workspace, checked: Activity) -> HttpResponse:
    request = space.request
    try:
        before = Script.model_validate_json(request.POST.get("script", "{}"))
        try:
            return _play(space, checked, _continued(request, before))
        except RefusalError as refusal:
            messages.error(request, said(refusal.message))
            return _play(space, checked, before)
    except pydantic.ValidationError as malformed:
        raise BadRequest from malformed


def _continued(request: HttpRequest, script: Script) -> Script:
    match request.POST.get("do", "") if request.method == "POST" else "nothing":
        case "":
            return script.then(Move.of("answer" if script.moves else "open", request.POST, request.FILES))
        case "wait":
            return script.then(Move(kind="wait"))
        case "back":
            return Script(moves=script.moves[:-1])
    return script


def _play(space: Workspace, checked: Activity, script: Script) -> HttpResponse:
    request = space.request
    with sandbox.played(space.sources, checked, script, readings.of(space.sources, script)) as stage:
        if download := _download(request, stage):
            return download
        context: dict[str, Any] = scene.of(request, stage)
    if stage.case_ids and not stage.refused and len(stage.taken) < len(script.moves):
        messages.info(request, gettext("The process has changed, so the trial goes on from here."))
    context |= {
        "space": space,
        "script": Script(moves=stage.taken).model_dump_json(exclude_defaults=True),
        "plan": space.plan(states=context.get("states", {})),
    }
    return render(request, "admin/designer/trial.html", context)


def _download(request: HttpRequest, stage: sandbox.Stage) -> HttpResponse | None:
    made = stage.cases()[0].documents.filter(made_by_tool=True) if stage.case_ids else ()
    if (document := {f"file {at}": each for at, each in enumerate(made)}.get(request.POST.get("do", ""))) is None:
        return None
    reply = HttpResponse(document.read(), content_type="application/octet-stream")
    reply["Content-Disposition"] = content_disposition_header(as_attachment=True, filename=document.name) or ""
    return reply
