import pytest
from django.contrib.auth.models import User
from django.test import Client

from agents import testing
from approvals.accounts import names
from approvals.accounts.roles import teams_of
from ledger.models import TrailEntry
from tests.approvals.adminsite.importing import Importing

STAFF = 'Login,E-mail,Teams,Language,Is superuser\nsales3,sales3@example.com,"Sales; leads",简体中文,yes\n'


def test_a_new_person_gets_their_teams_and_a_link_to_choose_a_password(admin_client, sales):
    [welcome] = Importing(admin_client, "staff", STAFF).confirm().page.context["welcomes"]
    person = User.objects.get(username="sales3")
    assert (teams_of(person), person.profile.language) == ({"sales", "leads"}, "zh-hans")
    assert not person.is_superuser
    assert TrailEntry.objects.get(kind="staff_imported").data["people"][0]["teams"] == "leads, sales"

    theirs, password = Client(), "a long pass phrase"
    theirs.post(theirs.get(welcome.url).url, {"new_password1": password, "new_password2": password})
    assert theirs.login(username="sales3", password=password)
    assert Importing(admin_client, "staff", STAFF).counts == (0, 0, 1)


@pytest.mark.parametrize(("header", "name"), [("姓名", "李娜"), ("姓,名", "李,娜")])
def test_a_chinese_staff_list_keeps_names_addresses_and_languages(admin_client, header, name):
    Importing(admin_client, "staff", f"用户名,{header},电子邮箱,语言\nlina,{name},lina@example.com,中文\n").confirm()

    person = User.objects.get(username="lina")
    assert (names.greeted(person), person.email, person.profile.language) == ("李娜", "lina@example.com", "zh-hans")


def test_a_new_person_can_ask_for_a_link_by_mail(admin_client, client, sales, mailoutbox, settings):
    settings.SMTP_CONFIGURED = True
    Importing(admin_client, "staff", STAFF).confirm()
    client.post("/accounts/password/reset/", {"email": "sales3@example.com"})
    assert [mail.to for mail in mailoutbox] == [["sales3@example.com"]]


def test_an_existing_person_keeps_their_password_and_changes_teams(admin_client, sales):
    sales.set_password("theirs")
    sales.save()
    done = Importing(admin_client, "staff", "username,teams,active\nsales1,leads,no\n").confirm()
    person = User.objects.get(pk=sales.pk)
    assert (teams_of(person), person.is_active, person.check_password("theirs")) == ({"leads"}, False, True)
    assert done.page.context["welcomes"] == []


@pytest.mark.parametrize(
    ("row", "remedy"),
    [
        ("new,salse,,", "Choose from these teams"),
        ("new,agents,,", "Choose from these teams"),
        ("two words,,,", "valid username"),
        ("new,,nobody,", "valid email"),
        ("Sales1,sales,,", "“sales1” exists already"),
        ("robot,sales,,", "outside agent"),
        ("admin,,,no", "lock you out"),
    ],
)
def test_a_row_that_would_do_harm_is_refused(admin_client, sales, row, remedy):
    testing.member("robot", "agents")
    [fault] = Importing(admin_client, "staff", f"username,teams,email,active\n{row}\n").faults
    assert remedy in fault[3]


def test_only_a_superuser_changes_an_admins_address(admin_user, staff_client):
    importing = Importing(staff_client("add_user", "change_user"), "staff", "username,email\nadmin,x@example.org\n")
    assert "Only a superuser" in importing.faults[0][3]
