from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction

from agents.activities import starters_demo
from approvals.accounts import second_factor
from approvals.accounts.passwords import generate_password

TEAMS_OF = {
    "sales1": ["sales"],
    "sales2": ["sales"],
    "lead1": ["sales", "leads"],
    "clerk": ["payables"],
    "employee1": ["employees"],
    "buyer1": ["purchasing"],
    "approver1": ["approvers"],
    "approver2": ["approvers"],
    "auditor": ["auditors"],
}


class Command(BaseCommand):
    help = "Adds sample users, and each activity's sample data. Running it again adds only what is missing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--post", action="store_true", help="also add past quotes, invoices and payments, for good")

    @second_factor.waived()
    def handle(self, *args: Any, post: bool, **options: Any) -> None:
        # An account that exists keeps its password and its teams: it may be a real person's.
        missing = [name for name in TEAMS_OF if not User.objects.filter(username=name).exists()]
        if missing:
            self.stdout.write("The sample users' passwords are shown only this once:")
        for name in missing:
            self.stdout.write(f"  {name:<10} {_create_user(name)}  ({', '.join(TEAMS_OF[name])})")
        for package in settings.ACTIVITIES:
            if find_spec(f"{package}.demo"):
                module = import_module(f"{package}.demo")
                for name in ("install", "post") if post else ("install",):
                    if hasattr(module, name):
                        getattr(module, name)()
        for fault in starters_demo.install():
            self.stderr.write(fault)


@transaction.atomic
def _create_user(name: str) -> str:
    password = generate_password()
    user = User.objects.create_user(name, password=password)
    user.groups.add(*(Group.objects.get_or_create(name=team)[0] for team in TEAMS_OF[name]))
    return password
