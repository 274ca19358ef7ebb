"""The kinds of case that can be opened."""

from django.contrib.auth.models import User
from django.http import Http404
from pydantic import Field
from rest_framework.request import Request

from approvals.accounts.roles import is_agent, teams_of
from approvals.activities import versions
from approvals.api.routes import Page, Paged, PersonView, route
from approvals.models import ActivityVersion
from approvals.shapes import Shape, Values
from ledger.messages import Message, Text


class ActivityDetail(Shape):
    name: str
    version: int
    label: Text
    description: Text
    team: str
    accepting_teams: list[str]
    can_open: bool
    input_schema: Values = Field(description="The JSON Schema of a new case's `input`.")
    files: Text = Field(description="What to upload.")
    tables: list[str] = Field(description="The addresses that its cases write to.")
    ports: dict[str, Text]


class Activities(PersonView):
    ordering = "name"

    @route("list_activities", query=Paged, reply=Page[ActivityDetail])
    def get(self, request: Request, query: Paged) -> Page[ActivityDetail]:
        """List the activities, each in its newest version."""
        return self.page(versions.current(), lambda version: _detail(version, self.user))


class OneActivity(PersonView):
    @route("get_activity", reply=ActivityDetail)
    def get(self, request: Request, name: str) -> ActivityDetail:
        """Read an activity's newest version."""
        for version in versions.current():
            if version.name == name:
                return _detail(version, self.user)
        raise Http404


def _detail(version: ActivityVersion, user: User) -> ActivityDetail:
    activity = versions.activity(version.pk)
    manifest = activity.manifest
    return ActivityDetail(
        name=version.name,
        version=version.number,
        label=Message(id=manifest.label),
        description=Message(id=manifest.description),
        team=manifest.team,
        accepting_teams=manifest.acceptance.teams,
        can_open=manifest.team in teams_of(user) and not is_agent(user),
        input_schema=activity.bundle.input_schema,
        files=Message(id=manifest.input.files),
        tables=list(manifest.tables),
        ports={name: Message(id=port.label) for name, port in manifest.ports.items()},
    )
