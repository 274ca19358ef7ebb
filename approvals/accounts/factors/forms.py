"""allauth's forms, with limits that hold across processes."""

from typing import Any

from allauth.core import context
from allauth.mfa.adapter import get_adapter
from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.forms import ActivateTOTPForm
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY
from allauth.mfa.webauthn import forms as webauthn
from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from approvals.accounts import attempts
from approvals.accounts.factors.changes import guesser

# As many as are valid at one time: the present code, and the one on either side.
_CODES_REMEMBERED = 3


def _code_field(hint: Any = "") -> forms.CharField:
    attributes = {"autocomplete": "one-time-code", "inputmode": "numeric", "autofocus": True}
    # Its own id, since the dialog opens over forms that have a field named `code`.
    widget = forms.TextInput(attributes | {"id": "second-factor-code"})
    return forms.CharField(label=pgettext_lazy("second factor", "Code"), max_length=20, widget=widget, help_text=hint)


class CodeForm(AuthenticateForm):  # type: ignore[misc]
    code = _code_field(_("From your authenticator app, or one of your recovery codes."))

    def clean_code(self) -> str:
        refusal = gettext("Too many wrong codes. Wait %(minutes)s minutes.")
        succeeded = attempts.begin(guesser(self.user), guesser(self.user), refusal)
        code = self.cleaned_data["code"] = "".join(filter(str.isdecimal, self.cleaned_data["code"]))
        super().clean_code()
        if self.authenticator.type == Authenticator.Type.TOTP:
            _spend(self.authenticator, code)
        succeeded()
        return code


@transaction.atomic
def _spend(app: Authenticator, code: str) -> None:
    """allauth remembers a used code only in this process."""
    row = Authenticator.objects.filter(pk=app.pk)
    data = row.select_for_update().get().data
    if code in (spent := data.get("spent", [])):
        raise get_adapter().validation_error("incorrect_code")
    row.update(data=data | {"spent": [*spent, code][-_CODES_REMEMBERED:]})


class _WordedForPasskeys:
    def clean_credential(self) -> Any:
        try:
            return super().clean_credential()  # type: ignore[misc]
        except ValidationError as error:
            raise ValidationError(gettext("That passkey was not accepted. Try again, or use another way.")) from error


class PasskeyForm(_WordedForPasskeys, webauthn.AuthenticateWebAuthnForm):  # type: ignore[misc]
    pass


class PasskeyAloneForm(_WordedForPasskeys, webauthn.LoginWebAuthnForm):  # type: ignore[misc]
    def clean_credential(self) -> Any:
        passkey = super().clean_credential()
        # Or it would still let in someone whom the company's provider has shut out.
        if not passkey.user.has_usable_password():
            raise ValidationError(gettext("This account has no password. Use your company's sign-in."))
        return passkey


class NewPasskeyForm(webauthn.AddWebAuthnForm):  # type: ignore[misc]
    name = forms.CharField(label=_("Name"), max_length=60, required=False, help_text=_("Such as “Work laptop”."))


class NewAppForm(ActivateTOTPForm):  # type: ignore[misc]
    code = _code_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # A phone may reload the page on the way back from the app, which by then has the first secret.
        begun = context.request.session.get(SECRET_SESSION_KEY)
        super().__init__(*args, **kwargs)
        if begun:
            self.secret = context.request.session[SECRET_SESSION_KEY] = begun
