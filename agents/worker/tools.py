"""Running one tool call."""

import logging
from collections.abc import Callable
from concurrent.futures import CancelledError

import pydantic

from agents.contracts import input_model
from agents.protocol.jobs import Call
from agents.worker import workflows
from agents.worker.assignment import Assignment
from agents.worker.client import LeaseOverError
from agents.worker.context import ToolContext
from approvals.activities.manifest import ToolSpec
from approvals.cases.outputs import TOOL_OUTPUT, Fatal, RespondToModel, Success, ToolOutput
from approvals.shapes import problems_in
from ledger.messages import Message, msg
from ledger.refusals import RefusalError

logger = logging.getLogger(__name__)


def run(assignment: Assignment, call: Call) -> ToolOutput:
    """A refusal goes back to whoever decides. Any other exception is a fault in the tool, and blocks the case."""
    try:
        return TOOL_OUTPUT.validate_python(_call(assignment, call))
    except LeaseOverError:
        raise
    except CancelledError as cancelled:
        raise LeaseOverError("The tool was cancelled.") from cancelled
    except RefusalError as refusal:
        return RespondToModel(code=refusal.code, text=refusal.message)
    except Exception as error:
        logger.exception("The tool %s failed", call.tool)
        return Fatal(text=msg("It raised %(error)s. The log has the details.", error=type(error).__name__))


def _call(assignment: Assignment, call: Call) -> object:
    spec = assignment.activity.manifest.tools[call.tool]
    if spec.flow:
        return _by_flow(assignment, call, spec)
    context = ToolContext(assignment, call)
    output = _by_function(assignment.contracts.code(spec.function), context, call)
    if isinstance(output, Success):
        return output.model_copy(update={"matched_rules": context.matched_rules})
    return output


def _by_function(function: Callable[..., object], context: ToolContext, call: Call) -> object:
    if (model := input_model(function)) is None:
        return function(context)
    try:
        given = model.model_validate(call.input)
    except pydantic.ValidationError as error:
        problems = problems_in(error)
        raise RefusalError(
            msg("The input of “%(tool)s” does not fit: %(problems)s", tool=call.tool, problems=problems), code="invalid"
        ) from error
    return function(context, given)


def _by_flow(assignment: Assignment, call: Call, spec: ToolSpec) -> Success:
    """A workflow with no `input` takes none. A result that is not an object stands under `value`."""
    program = assignment.contracts.flows[spec.flow]
    result = workflows.run(assignment, spec.flow, None if program.input_schema is None else call.input).value
    details = result if isinstance(result, dict) else {"value": result}
    return Success(text=msg("“%(tool)s” is done.", tool=Message(id=spec.label)), details=details)
