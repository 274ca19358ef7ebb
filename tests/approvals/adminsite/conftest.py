import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from agents import testing


@pytest.fixture
def staff_client(db):
    """`staff_client("view_case", teams=["sales"])` is signed in as someone with just these rights in admin."""

    def sign_in(*codenames, teams=(), is_staff=True):
        user = testing.member("deputy", *teams)
        user.is_staff = is_staff
        user.save()
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        client = Client()
        client.force_login(user)
        return client

    return sign_in
