from typing import Any

from allauth.socialaccount.models import SocialAccount
from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.accounts.connection_admin import ConnectionAdmin
from approvals.accounts.forms import GuardedForm
from approvals.accounts.sso.models import GroupMapping, Provider


class ProviderForm(GuardedForm):
    client_secret = forms.CharField(
        label=_("Client secret"),
        max_length=500,
        required=False,
        # Shown again only in a refused form, so that a challenge or a slip elsewhere does not lose it.
        widget=forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"}, render_value=True),
        help_text=_("It is never shown again. Leave it empty to keep the saved one."),
    )

    def clean(self) -> dict[str, Any] | None:
        if secret := self.cleaned_data.get("client_secret"):
            self.instance.secret = secret
        elif "client_secret" not in self.errors and (not self.instance.secret or "issuer" in self.changed_data):
            # Whoever changes the issuer decides who is sent the secret.
            self.add_error("client_secret", gettext("Give the client secret for this issuer."))
        return super().clean()


class MappingInline(admin.TabularInline[GroupMapping, Provider]):
    model = GroupMapping

    def get_extra(self, request: HttpRequest, obj: Provider | None = None, **kwargs: Any) -> int:
        return 1 if obj else 3


@admin.register(Provider)
class ProviderAdmin(ConnectionAdmin):
    form = ProviderForm
    inlines = [MappingInline]
    list_display = ["name", "issuer", "active", "redirect_address"]
    readonly_fields = ["redirect_address", "last_refusal"]

    def get_fieldsets(self, request: HttpRequest, obj: Provider | None = None) -> Any:
        secret = ["client_secret"] if obj is None or self.has_change_permission(request, obj) else []
        advice = _("Register %(address)s with the provider as the redirect address.")
        address = (obj or Provider(slug="SHORT-NAME")).redirect_address
        return [
            (None, {"fields": ["name", "slug", "kind", "active", *(self.readonly_fields if obj else [])]}),
            (
                _("At the provider"),
                {
                    "fields": ["issuer", "client_id", *secret, "groups_claim", "asks_for_factor"],
                    "description": "" if obj else advice % {"address": address},
                },
            ),
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        # Whoever sets up a provider can sign in as other people, which is as much as setting their passwords.
        return super().has_add_permission(request) and request.user.has_perm("auth.change_user")

    def has_change_permission(self, request: HttpRequest, obj: Provider | None = None) -> bool:
        return super().has_change_permission(request, obj) and request.user.has_perm("auth.change_user")

    def has_delete_permission(self, request: HttpRequest, obj: Provider | None = None) -> bool:
        """One that people are linked to is made inactive instead."""
        is_used = obj is not None and SocialAccount.objects.filter(provider=obj.issuer).exists()
        return super().has_delete_permission(request, obj) and not is_used

    def save_model(self, request: HttpRequest, obj: Provider, form: Any, change: bool) -> None:
        obj.last_refusal = ""
        super().save_model(request, obj, form, change)

    @admin.display(description=_("redirect address"))
    def redirect_address(self, provider: Provider) -> str:
        return provider.redirect_address

    def try_out(self, request: HttpRequest, provider: Provider) -> None:
        from allauth.socialaccount.providers.oauth2.client import OAuth2Error

        from approvals.accounts.sso.client import discover

        try:
            discover(provider)
        except OAuth2Error as error:
            self.message_user(request, str(error), messages.ERROR)
        else:
            said = gettext("“%(provider)s” answers. To test the secret and the groups, sign in in a private window.")
            self.message_user(request, said % {"provider": provider})
