"""A cost's split across cost centres, as text such as `ASM` or `ASM 60%; RND 40%`. Pure Python."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

from ledger.finance import currencies
from ledger.messages import Message, msg
from ledger.refusals import RefusalError

Key = TypeVar("Key")

CODE = r"\w[\w./-]*"
MOST_CENTRES = 20
_WHOLE = Decimal(100)
_EXAMPLE = "ASM 60%; RND 40%"
_SHARE = re.compile(rf"({CODE})(?:[\s:：=]+([0-9]{{1,3}}(?:[.,][0-9]{{1,4}})?)\s*[%％]?)?")
_SEPARATOR = re.compile(r"[;；，、\n]|(?<=[%％]),|,(?![0-9])")


@lru_cache(maxsize=1024)
def parse(text: str) -> Mapping[str, Decimal]:
    """Each centre's weight. Centres without percentages take equal parts."""
    parts = [part for each in _SEPARATOR.split(text) if (part := each.strip())]
    shares = [found.groups() for part in parts if (found := _SHARE.fullmatch(part))]
    weights = {code: Decimal((percent or "1").replace(",", ".")) for code, percent in shares}
    if len(shares) < len(parts):
        raise _refusal(
            msg("Give a cost centre's code, or several with their shares, such as “%(split)s”.", split=_EXAMPLE)
        )
    if len(weights) < len(shares) or len(weights) > MOST_CENTRES:
        raise _refusal(msg("Name each cost centre once, and at most %(most)s of them.", most=MOST_CENTRES))
    stated = [percent for _code, percent in shares if percent]
    if stated and (len(stated) < len(shares) or sum(weights.values()) != _WHOLE or not all(weights.values())):
        raise _refusal(msg("Give each cost centre a share above zero, and make the shares add up to 100."))
    return weights


def written(percents: Iterable[tuple[str, Decimal | None]]) -> str:
    """The text for these codes and their shares, checked."""
    text = "; ".join(code if each is None else f"{code} {each.normalize():f}%" for code, each in percents)
    return next(iter(centres)) if len(centres := parse(text)) == 1 else text


def in_percent(weights: Mapping[str, Decimal]) -> str:
    """The text for centres with these weights. The largest takes what rounding leaves."""
    percents = {code: round(_WHOLE * weight / sum(weights.values()), 4) for code, weight in weights.items()}
    percents[max(weights, key=weights.__getitem__)] += _WHOLE - sum(percents.values())
    return written((code, percent) for code, percent in percents.items() if percent)


def require_among(texts: Iterable[str], codes: Iterable[str]) -> None:
    if unknown := sorted({code for text in texts for code in parse(text)}.difference(codes)):
        raise _refusal(msg("No active cost centre has these codes: %(codes)s. Choose another.", codes=unknown))


def divide(whole: Decimal, weights: Mapping[Key, Decimal], currency: str) -> dict[Key, Decimal]:
    """In proportion to the weights. The running total is rounded, so the parts add up and none is off by a unit."""
    total, so_far, given, parts = sum(weights.values()), Decimal(0), currencies.ZERO, {}
    for key, weight in weights.items():
        so_far += weight
        reached = whole if so_far == total else currencies.rounded(whole * so_far / total, currency)
        parts[key], given = reached - given, reached
    return parts


def _refusal(problem: Message) -> RefusalError:
    return RefusalError(problem, code="invalid", fields={"cost_centres": problem})
