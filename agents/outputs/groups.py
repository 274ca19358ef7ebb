"""The items of a group. The program assigns them, so a model chooses neither how many there are nor their ids."""

from dataclasses import dataclass

from agents.flow.values import shown
from agents.outputs.definitions import GroupOutput
from agents.outputs.results import Issue, Path
from ledger.messages import msg


@dataclass(frozen=True)
class Item:
    """`values` is what `check` takes for `output`: its fields, or further items if it is a group too."""

    id: str
    output: str
    values: object


def admit(group: GroupOutput, given: object, path: Path) -> tuple[list[Item], list[Issue]]:
    """The items that belong in the group, and the issues of those that do not."""
    if not isinstance(given, list | tuple) or not all(isinstance(each, Item) for each in given):
        return [], [Issue("OUTPUT_SHAPE", path, msg("A group is a list of items."))]
    if len(given) > group.max_items:
        message = msg("At most %(limit)s items are allowed, not %(count)s.", limit=group.max_items, count=len(given))
        return [], [Issue("OUTPUT_SHAPE", path, message)]
    admitted: list[Item] = []
    issues: list[Issue] = []
    seen: set[str] = set()
    for item in given:
        if item.id in seen or not item.id.strip():
            issues.append(Issue("OUTPUT_SHAPE", (*path, item.id), msg("Each item needs an id of its own.")))
        elif item.output not in group.outputs:
            message = msg("%(value)s is not one of %(choices)s.", value=shown(item.output), choices=group.outputs)
            issues.append(Issue("OUTPUT_SHAPE", (*path, item.id), message))
        else:
            admitted.append(item)
        seen.add(item.id)
    return admitted, issues
