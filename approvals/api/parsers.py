"""JSON bodies."""

from collections.abc import Mapping
from typing import IO, Any

from django.utils.translation import gettext as _
from pydantic_core import from_json
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

__all__ = ["JsonParser"]


class JsonParser(BaseParser):
    """Unlike the standard library's parser, it refuses endless nesting and text that UTF-8 cannot hold."""

    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            return from_json(stream.read(), allow_inf_nan=False)
        except ValueError as error:
            raise ParseError(_("The body is not valid JSON: %(cause)s.") % {"cause": error}) from error
