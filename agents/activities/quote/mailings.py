"""Where a quote was really mailed, since sales can change the address on the mail itself."""

from approvals.models import Case, ToolCall


def address(number: str) -> str:
    """That of the last mail that was proposed for the latest revision. Empty if there has been none."""
    latest = Case.objects.filter(first_number=number, released=True).order_by("opened_at").last()
    if latest is None:
        return ""
    follow_ups = Case.objects.filter(led_from=latest).values("pk")
    letter = ToolCall.objects.filter(case__in=follow_ups, tool="send_send").values_list("input", flat=True).last()
    return str(letter["to"]) if letter else ""
