"""Sample data: the standard chart of accounts."""

from ledger.finance import chart


def install() -> None:
    chart.install()
