"""Importing people. A sheet sets no password, and makes nobody an admin."""

import re
import secrets
from collections.abc import Iterator, Sequence
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, User
from django.contrib.auth.tokens import default_token_generator
from django.db import models
from django.urls import reverse
from django.utils.functional import cached_property
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.accounts import usernames
from approvals.accounts.models import Profile
from approvals.accounts.roles import AGENTS, teams_of
from approvals.adminsite.imports.targets import Target, Welcome
from approvals.models import Position
from ledger.dictionary import Column, Values
from ledger.messages import Message, msg
from ledger.refusals import RefusalError
from ledger.releases import trail

_OWN = ("username", "first_name", "last_name", "email", "is_active")
_LANGUAGES = dict.fromkeys(("chinese", "中文", "zh", "zh-cn"), "zh-hans") | dict.fromkeys(("英文", "英语"), "en")
_SEPARATOR = re.compile(r"[,;|\n，；、]")


class StaffTarget(Target):
    def __init__(self) -> None:
        super().__init__("staff", usernames.TABLE)

    @property
    def label(self) -> str:
        return gettext("Staff")

    @cached_property
    def columns(self) -> dict[str, Column]:
        teams: models.TextField[str, str] = models.TextField(
            _("teams"), blank=True, help_text=_("Separate several with commas. They replace the person's teams.")
        )
        columns = {name: self.table.columns[name] for name in _OWN}
        language = Profile._meta.get_field("language")
        manager: models.CharField[str, str] = models.CharField(
            _("manager"), max_length=150, blank=True, help_text=_("Their manager's username.")
        )
        further: dict[str, Any] = {
            "teams": teams,
            "language": language,
            "manager": manager,
            "limit": Position._meta.get_field("limit"),
        }
        return columns | {name: Column(name, field) for name, field in further.items()}

    @cached_property
    def _teams(self) -> dict[str, Group]:
        return {team.name: team for team in Group.objects.exclude(name=AGENTS).order_by("name")}

    @cached_property
    def _people(self) -> dict[str, User]:
        people = (
            User.objects.select_related("profile", "position__manager").prefetch_related("groups").order_by("username")
        )
        return {person.username: person for person in people}

    def clean(self, column: Column, text: str) -> Any:
        if column.name == "language":
            text = _LANGUAGES.get(text.casefold(), text)
        if column.name != "teams":
            return super().clean(column, User.normalize_username(text) if column.name == "username" else text)
        spellings = {name.casefold(): name for name in self._teams}
        typed = {each.strip() for each in _SEPARATOR.split(text)} - {""}
        names = {each if each in self._teams else spellings.get(each.casefold(), "") for each in typed}
        if "" in names:
            raise RefusalError(msg("Choose from these teams, or add the team first: %(teams)s.", teams=[*self._teams]))
        return ", ".join(sorted(names))

    def objections(self, user: User, values: Values, current: Values | None) -> Iterator[tuple[str, Message]]:
        person = self._people.get(values["username"])
        if person and AGENTS in teams_of(person):
            yield "username", msg("This is an outside agent's account. Take the row out.")
        elif person and (person.is_staff or person.is_superuser) and not user.is_superuser:
            yield "username", msg("Only a superuser may change an admin's account. Take the row out.")
        elif person == user and values.get("is_active") is False:
            yield "is_active", msg("That would lock you out. Leave your own account active.")

    def dangling(self, rows: Sequence[Values]) -> Iterator[tuple[int, str, Message]]:
        known = {*self._people, *(row["username"] for row in rows)}
        for index, row in enumerate(rows):
            if "manager" in row and (row["manager"] not in known or row["manager"] == row["username"]):
                yield index, "manager", msg("Give the username of someone else, who has an account or is in this file.")

    def records(self) -> list[Values]:
        return [
            {name: getattr(person, name) for name in _OWN}
            | {"teams": ", ".join(sorted(teams_of(person))), "language": Profile.of(person).language}
            | self._position(person)
            for person in self._people.values()
        ]

    def write(self, user: User, rows: Sequence[Values]) -> list[Welcome]:
        # Nobody ever learns this password. An unusable one would do, but Django mails no reset link for those.
        unknown = make_password(secrets.token_urlsafe(32))
        welcomes = []
        for row in rows:
            person = User.objects.filter(username=row["username"]).first() or User(password=unknown)
            is_new = person.pk is None
            self._save(person, row)
            if is_new and person.is_active:
                welcomes.append(_welcome(person))
        # Now that all exist, since a manager may come later in the file.
        for row in rows:
            _place(row)
        trail.append(trail.LEDGER_CHAIN, [trail.Entry("staff_imported", user.username, {"people": rows})])
        return welcomes

    def _position(self, person: User) -> Values:
        position = person.position if hasattr(person, "position") else Position()
        limit = None if position.limit is None else self.columns["limit"].clean(position.limit)
        return {"manager": position.manager.username if position.manager else "", "limit": limit}

    def _save(self, person: User, row: Values) -> None:
        for name in row.keys() & _OWN:
            setattr(person, name, row[name])
        person.save()
        if "teams" in row:
            person.groups.set(self._teams[name] for name in row["teams"].split(", ") if name)
        if "language" in row:
            Profile.objects.update_or_create(user=person, defaults={"language": row["language"]})


def _place(row: Values) -> None:
    given = {"limit": row["limit"]} if "limit" in row else {}
    given |= {"manager": User.objects.get(username=row["manager"])} if "manager" in row else {}
    if given:
        Position.objects.update_or_create(person=User.objects.get(username=row["username"]), defaults=given)


def _welcome(person: User) -> Welcome:
    link = [urlsafe_base64_encode(str(person.pk).encode()), default_token_generator.make_token(person)]
    return Welcome(person.username, settings.BASE_URL + reverse("password_reset_confirm", args=link))
