import logging

from django.core.mail import send_mail

from agents.protocol.actions import Ask, Finish, Start, Tool, Write, turn
from approvals.cards.answers import RowPatch
from approvals.cards.bodies import CardField, Fact
from approvals.cases.outputs import Success
from tests.benchmarks.lines import LINES, line
from tests.cluster.inside import CUSTOMER

logger = logging.getLogger(__name__)


def collect(situation, item):
    listed, answer = situation.result("list_lines"), situation.answer("question")
    if listed is None:
        return turn("", Tool(item=item.id, tool="list_lines"))
    if answer is None:
        boards = CardField(key="boards", label="Boards", type="integer", value=100)
        ask = Ask(item=item.id, prompt="How many?", fields=[boards], basis=[Fact(label="Lines", value=LINES)])
        return turn("", Write(item=item.id, address="sales.bom_line", from_result=listed.call), ask)
    head = RowPatch(patch={"company": CUSTOMER, "build_quantity": answer.values["boards"]})
    return turn(
        "", Write(item=item.id, address="sales.inquiry", rows=[head]), Finish(item=item.id, rationale="Listed.")
    )


def confirm(situation, item):
    if (sent := situation.result("send")) and sent.ok:
        return turn("", Finish(item=item.id, rationale="Sent."))
    start = [Start(item=item.id)] if item.state == "enabled" else []
    return turn("", *start, Tool(item=item.id, tool="send"))


def list_lines(context):
    lines = [line(number) for number in range(1, LINES + 1)]
    rows = [{"key": {"line_no": each.pop("line_no")}, "patch": each} for each in lines]
    return Success(text="Listed.", rows={"sales.bom_line": rows})


def send(context):
    logger.info("Sending the confirmation.")
    send_mail(context.situation.case.id, "Thank you.", None, ["purchasing@example.com"])
    return Success(text="Sent.")
