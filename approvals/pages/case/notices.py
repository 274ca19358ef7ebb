"""What an approved call has left for a person to do, such as a mail that was kept and not sent."""

from itertools import takewhile
from typing import NamedTuple

from approvals.cases import plan
from approvals.cases.entries import FileAdded
from approvals.cases.outputs import Success
from approvals.cases.work import Casework
from approvals.models import ToolCall
from ledger.messages import Text
from ledger.models import TrailEntry

_MOST_FILES = 20


class Notice(NamedTuple):
    text: Text
    notice: Text
    files: list[FileAdded]


def standing(work: Casework) -> list[Notice]:
    """A notice stands for as long as its step does. After that it is in the conversation only."""
    outward = [name for name, tool in work.manifest.tools.items() if tool.touches_world]
    if work.case.finished or not outward:
        return []
    return [
        Notice(result.text, result.notice, _files(work, call))
        for call in work.case.calls.filter(tool__in=outward, state=ToolCall.State.SUCCEEDED).defer("rows")
        if isinstance(result := call.result, Success) and result.notice
        if (task := plan.by_id(work, call.instance)) and task.state not in plan.ENDED
    ]


def _files(work: Casework, call: ToolCall) -> list[FileAdded]:
    """A call's files are recorded just before its result."""
    trail = TrailEntry.objects.filter(chain=str(work.case.pk)).order_by("-seq")
    result = trail.filter(kind="call", data__call=str(call.pk)).values("seq")[:1]
    before = takewhile(lambda row: row.kind == "file", trail.filter(seq__lt=result)[:_MOST_FILES])
    return [FileAdded.model_validate(row.data) for row in before][::-1]
