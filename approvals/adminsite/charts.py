"""Bars for the dashboard. Sizes are percentages for SVG attributes, which the Content-Security-Policy allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.formats import number_format


class Bar(NamedTuple):
    """`text` stands in for the value where a bare number would not do."""

    label: str
    value: float
    text: str = ""
    tone: str = ""
    url: str = ""

    @property
    def figure(self) -> str:
        return self.text or grouped(self.value)


class Box(NamedTuple):
    """A bar's place, as text so that no locale turns its point into a comma."""

    bar: Bar
    length: str
    rest: str
    offset: str


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    bars: Sequence[Bar]
    empty: str
    upright: bool = False

    @property
    def peak(self) -> Bar | None:
        """None if there is nothing to draw."""
        return max((bar for bar in self.bars if bar.value), key=lambda bar: bar.value, default=None)

    @property
    def thickness(self) -> str:
        return _percent(0.8 / len(self.bars))

    @property
    def boxes(self) -> list[Box]:
        most = max(bar.value for bar in self.bars)
        # The smallest bar that is not zero still shows.
        shares = [max(bar.value / most, 0.01) if bar.value else 0 for bar in self.bars]
        return [
            Box(bar, _percent(share), _percent(1 - share), _percent((index + 0.1) / len(self.bars)))
            for index, (bar, share) in enumerate(zip(self.bars, shares, strict=True))
        ]


def grouped(number: float) -> str:
    return number_format(number, force_grouping=True)


def _percent(share: float) -> str:
    return f"{100 * share:.2f}%"
