from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.utils.translation import gettext_lazy as _

from approvals.accounts.models import PERSON_SCOPES, Profile, Scope, Token


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": _("That username and password do not match. Both are case-sensitive.")
    }


class ProfileForm(forms.ModelForm[Profile]):
    language = forms.ChoiceField(
        label=_("Language"), required=False, choices=[("", _("Same as the browser")), *settings.LANGUAGES]
    )

    class Meta:
        model = Profile
        fields = ["language", "mail_notices"]


class TokenForm(forms.ModelForm[Token]):
    scopes = forms.MultipleChoiceField(
        label=_("Scopes"), choices=Scope.choices, widget=forms.CheckboxSelectMultiple, initial=list(PERSON_SCOPES)
    )

    class Meta:
        model = Token
        fields = ["user", "name", "scopes", "expires_at"]
