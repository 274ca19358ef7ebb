from agents.protocol.actions import Ask, Finish, Submit, Write, turn
from approvals.cards.answers import RowPatch
from approvals.cards.bodies import CardField, Fact
from tests.benchmarks.lines import LINES, next_lines
from tests.cluster.inside import CUSTOMER


def collect(situation, item):
    drafted = situation.draft.get("sales.bom_line")
    done = drafted.rows if drafted else 0
    rows = [RowPatch(key={"line_no": line.pop("line_no")}, patch=line) for line in next_lines(done)]
    actions = [Write(item=item.id, address="sales.bom_line", rows=rows)]
    if done == 0:
        actions.insert(0, Write(item=item.id, address="sales.inquiry", rows=[RowPatch(patch={"company": CUSTOMER})]))
    if done == len(rows):
        boards = CardField(key="boards", label="Boards", type="integer", value=100)
        actions.append(Ask(item=item.id, prompt="How many?", fields=[boards], basis=[Fact(label="Lines", value=done)]))
    if done + len(rows) == LINES:
        actions += [Finish(item=item.id, rationale="Listed."), Submit(rationale="Complete.")]
    return turn("Ten more lines.", *actions)
