"""Mailboxes, and a read-only view of the mail that came and of the notices that went."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.accounts.connection_admin import ConnectionAdmin
from approvals.adminsite import activities, google_consent
from approvals.adminsite.lists import LongList
from approvals.adminsite.pages import user_of
from approvals.integrations.mail import imap, oauth, triage
from approvals.integrations.mail.models import Mail, Mailbox, Recipient, one_line
from ledger.admin import ReadOnlyAdmin
from ledger.messages import render

# Whoever changes one of these decides who is sent the password.
_DESTINATION = {"host", "port", "security", "username", "certificate", "sign_in", "tenant", "client_id"}
_HOSTS = {oauth.MICROSOFT: "outlook.office365.com", oauth.GOOGLE: "imap.gmail.com"}


class MailboxForm(forms.ModelForm[Mailbox]):
    activity = forms.ChoiceField(label=_("Activity"), choices=activities.choices)
    secret = forms.CharField(
        label=_("Password or client secret"),
        max_length=500,
        strip=False,
        required=False,
        validators=[one_line],
        widget=forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"}),
        help_text=_("It is never shown again. Leave it empty to keep the saved one."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if host := self.fields.get("host"):
            host.required, host.help_text = False, gettext("For Microsoft 365 and Gmail, leave it empty.")

    def clean(self) -> dict[str, Any] | None:
        sign_in = self.cleaned_data.get("sign_in", "")
        if self.cleaned_data.get("host") == "":
            self.cleaned_data["host"] = _HOSTS.get(sign_in, "")
        needed = {"host": True, "client_id": sign_in in _HOSTS, "tenant": sign_in == oauth.MICROSOFT}
        for name, is_needed in needed.items():
            if is_needed and self.cleaned_data.get(name) == "":
                self.add_error(name, self.fields[name].error_messages["required"])
        if _DESTINATION.intersection(self.changed_data):
            self.instance.encrypted_refresh_token = ""
        if secret := self.cleaned_data.get("secret"):
            self.instance.password = secret
        elif not self.instance.password and "secret" not in self.errors:
            self.add_error("secret", gettext("Give the account's password, or with OAuth the client secret."))
        elif _DESTINATION.intersection(self.changed_data) and "secret" not in self.errors:
            self.add_error("secret", gettext("The server or the account has changed, so type the password again."))
        return super().clean()


@admin.register(Mailbox)
class MailboxAdmin(ConnectionAdmin):
    form = MailboxForm
    list_display = ["name", "activity", "active", "state", "checked_at", "waiting"]
    readonly_fields = ["state", "checked_at", "consent"]
    actions = ["test_connection"]

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("google/", guarded(google_consent.finish), name="mailbox_google_finish"),
            path("<int:pk>/google/", guarded(google_consent.start), name="mailbox_google_start"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Mailbox]:
        waiting = Count("mails", filter=Q(mails__status=Mail.Status.WAITING))
        mailboxes: QuerySet[Mailbox] = super().get_queryset(request).annotate(waiting=waiting).order_by("name")
        return mailboxes

    def get_fieldsets(self, request: HttpRequest, obj: Mailbox | None = None) -> Any:
        secret = ["secret"] if obj is None or self.has_change_permission(request, obj) else []
        consent = ["consent"] if obj and secret and obj.sign_in == oauth.GOOGLE else []
        server = ["sign_in", "host", "security", "port", "username", "tenant", "client_id", *secret, *consent, "folder"]
        health = ["state", "checked_at"] if obj else []
        advice = _("Saving tests the connection. The folder is only read: no mail is moved, flagged or deleted.")
        return [
            (None, {"fields": ["name", "activity", "opens_cases", "since", "active", *health]}),
            (_("IMAP server"), {"fields": server, "description": advice}),
            (_("Private certificate authority"), {"fields": ["certificate"], "classes": ["collapse"]}),
        ]

    def has_delete_permission(self, request: HttpRequest, obj: Mailbox | None = None) -> bool:
        """One that has brought mail is made inactive instead."""
        return super().has_delete_permission(request, obj) and not (obj and obj.mails.exists())

    def save_model(self, request: HttpRequest, obj: Mailbox, form: Any, change: bool) -> None:
        obj.error, obj.due_at = "", timezone.now()
        super().save_model(request, obj, form, change)

    @admin.action(description=_("Test the connection"), permissions=["change"])
    def test_connection(self, request: HttpRequest, mailboxes: QuerySet[Mailbox]) -> None:
        for mailbox in mailboxes:
            self.try_out(request, mailbox)

    @admin.display(description=_("state"))
    def state(self, mailbox: Mailbox) -> str:
        if mailbox.trouble:
            return format_html('<span class="tone-bad">{}</span>', mailbox.trouble)
        return gettext("Connected") if mailbox.checked_at else gettext("Not read yet")

    @admin.display(description=_("consent"))
    def consent(self, mailbox: Mailbox) -> str:
        return format_html(
            '<a href="{0}">{1}</a> · <a href="{0}?sending">{2}</a><br>{3} <code>{4}</code>',
            reverse("admin:mailbox_google_start", args=[mailbox.pk]),
            gettext("Connect with Google"),
            gettext("Get a token for sending"),
            gettext("The redirect URI to register with Google:"),
            google_consent.redirect_uri(),
        )

    @admin.display(description=_("in triage"))
    def waiting(self, mailbox: Any) -> int:
        return int(mailbox.waiting)

    def try_out(self, request: HttpRequest, mailbox: Mailbox) -> None:
        try:
            found = {"mailbox": mailbox, "count": imap.count(mailbox), "day": mailbox.since}
        except imap.MailboxError as error:
            fault = {"mailbox": mailbox, "fault": render(error.message, gettext)}
            self.message_user(request, gettext("“%(mailbox)s” cannot be read. %(fault)s") % fault, messages.ERROR)
        else:
            self.message_user(request, gettext("“%(mailbox)s” is connected. Mails since %(day)s: %(count)s.") % found)


@admin.register(Mail)
class MailAdmin(LongList):
    list_display = ["received_at", "sender", "subject", "status", "reason", "case"]
    list_filter = ["status", "mailbox"]
    list_select_related = ["case"]
    ordering = ["-received_at"]
    search_help_text = _("A sender, a subject, or the whole number of a case.")
    fields = ["mailbox", "received_at", "sender", "subject", "message_id", "status", "reason", "case", "handled_by"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Mail]:
        return triage.visible(user_of(request)).defer("text", "case__plan")

    def matching(self, rows: QuerySet[Mail], text: str) -> QuerySet[Mail]:
        return rows.filter(Q(sender__icontains=text) | Q(subject__icontains=text) | Q(case__number=text.upper()))


@admin.register(Recipient)
class RecipientAdmin(ReadOnlyAdmin):
    list_display = ["user", "sent_at", "failures", "error"]
    list_select_related = ["user"]
    ordering = ["-failures", "user__username"]
