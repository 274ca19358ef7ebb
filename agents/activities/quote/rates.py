"""The exchange rates that a quote goes by."""

from datetime import date
from decimal import Decimal

from ledger.finance import ecb
from ledger.finance.models import ExchangeRate


def rate(currency: str, base: str, *, opened: date, today: date) -> ecb.Rate | None:
    """That of the day on which the case was opened, so that it does not drift. Failing a fresh one, today's."""
    if currency == base:
        return ecb.Rate(Decimal(1), today)
    then = _on(opened, currency, base)
    return then if opened == today or (then and then.is_fresh_on(opened)) else _on(today, currency, base)


def _on(day: date, currency: str, base: str) -> ecb.Rate | None:
    stored = ExchangeRate.objects.filter(day__lte=day).values("currency", "day", "per_euro")
    latest = [row for code in (currency, base) for row in stored.filter(currency=code)[:1]]
    return ecb.rate(currency, base, day, latest)
