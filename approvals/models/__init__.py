from approvals.models.activity import ActivityBudget, ActivityVersion, Counter, ShippedUpdate
from approvals.models.call import OutboxCall, ToolCall
from approvals.models.card import Card
from approvals.models.case import Case, Document, Subject, Tally
from approvals.models.event import Event, Wait
from approvals.models.guest import Alert, Guest, Question
from approvals.models.link import CaseLink
from approvals.models.message import CaseMessage
from approvals.models.page import StoredPage
from approvals.models.staff import Absence, Holiday, Position

__all__ = [
    "Absence",
    "ActivityBudget",
    "ActivityVersion",
    "Alert",
    "Card",
    "Case",
    "CaseLink",
    "CaseMessage",
    "Counter",
    "Document",
    "Event",
    "Guest",
    "Holiday",
    "OutboxCall",
    "Position",
    "Question",
    "ShippedUpdate",
    "StoredPage",
    "Subject",
    "Tally",
    "ToolCall",
    "Wait",
]
