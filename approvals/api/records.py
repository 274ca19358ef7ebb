"""Pages of ledger rows."""

from dataclasses import asdict

from pydantic import Field, Json
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from approvals.shapes import Shape, Values
from ledger import overlay
from ledger.models import Draft


class RecordQuery(Shape):
    where: Json[Values] | None = Field(
        default=None, description="A JSON object of fields and the values they must have."
    )
    search: str = ""
    fields: str = Field(default="", description="The fields to give, separated by commas; all by default.")
    drafted: bool = Field(default=False, description="Only the draft's own rows.")
    cursor: str | None = None
    limit: int = 100


def overlaid(request: Request, draft: Draft | None, address: str) -> Response:
    query = RecordQuery.model_validate(request.query_params.dict())
    page = overlay.read(
        draft,
        address,
        where=query.where,
        search=query.search,
        fields=query.fields.split(",") if query.fields else None,
        after=query.cursor,
        limit=query.limit,
    )
    found = [record for record in page.records if record.drafted or not query.drafted]
    # The draft's rows come first, so the first released one ends them.
    cursor = page.cursor if len(found) == len(page.records) else None
    following = replace_query_param(request.build_absolute_uri(), "cursor", cursor) if cursor else None
    return Response({"results": [asdict(record) for record in found], "next": following})
