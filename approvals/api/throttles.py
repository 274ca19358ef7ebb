"""The rate limit."""

import time
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.cache import cache
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from approvals.accounts.models import Token

if TYPE_CHECKING:
    from rest_framework.views import APIView


class TokenThrottle(BaseThrottle):
    """Allows each token `RATE_LIMIT` requests in a minute of the clock. The harness has no token, and no limit."""

    def allow_request(self, request: Request, view: "APIView") -> bool:
        if not isinstance(request.auth, Token):
            return True
        # One counter, where DRF's own throttles copy a list of every recent request on each new one.
        counter = f"rate:{request.auth.digest}:{time.time() // 60:.0f}"
        cache.add(counter, 0, timeout=120)
        return cache.incr(counter) <= settings.RATE_LIMIT

    def wait(self) -> float:
        return 60 - time.time() % 60
