"""The language model as a decider: what it is told, what it may answer, and the two ways of asking it."""

from django.conf import settings

from agents.protocol.actions import Turn
from agents.protocol.situation import Item
from agents.worker.assignment import Assignment
from agents.worker.model import open_loop, single_turn
from agents.worker.model.conversation import Conversation

__all__ = ["decide"]


def decide(assignment: Assignment, item: Item | None) -> Turn:
    """Raises a `RefusalError` that says why, if the model has left the case as it was."""
    mode = open_loop if settings.MODEL_MODE == "open" else single_turn
    turn: Turn = mode.decide(Conversation(assignment, item))
    return turn
