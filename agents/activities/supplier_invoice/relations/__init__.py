"""How a document bears on its supplier's others: what it corrects, and which deposits it clears. Pure Python."""

from agents.activities.supplier_invoice.relations import corrections, deposits
from agents.activities.supplier_invoice.relations.findings import Findings, Heading, Treatment
from agents.activities.supplier_invoice.relations.history import Document, History

_LINES_SHOWN = 8


def find(history: History) -> Findings:
    treatments = [
        each.model_copy(update={"deposits": deposits.choices(history, each)})
        for each in corrections.treatments(history)
    ]
    own = history.own
    named = [each for each in history.named_by(own) if not each.is_reversed]
    shown = {each.reference for each in named}.union(*map(_mentioned, treatments))
    versions = [each for each in history.versions(own) if not each.is_reversed] if len(treatments) > 1 else []
    return Findings(
        treatments=treatments,
        headings={
            each: Heading.model_validate(history.documents[each], from_attributes=True) for each in sorted(shown)
        },
        lines={each.reference: list(each.lines[:_LINES_SHOWN]) for each in versions},
        line_counts={each.reference: len(each.lines) for each in versions},
        owed={each.value: corrections.owed(history, each) for each in treatments if versions},
        direction=corrections.direction(history),
        lacks_original=any(each.value == "whole" for each in treatments),
        credits_unposted=own.is_credit and bool(own.named) and not history.named_by(own),
        adds_to_named=own.amount > 0 and not (own.is_correction or own.prepaid) and any(map(_is_ordinary, named)),
        has_open_deposit=own.amount > 0 and not history.is_deposit(own) and deposits.any_open(history),
        has_credit_in_costs=any(deposits.has_credit_in_costs(history, each) for each in treatments),
        leaves_remainder=any(deposits.leaves_remainder(history, each) for each in treatments if each.deposits),
    )


def _is_ordinary(document: Document) -> bool:
    return document.amount > 0 and not document.is_deposit


def _mentioned(treatment: Treatment) -> set[str]:
    clearings = (clearing for choice in treatment.deposits for clearing in choice.clearings)
    others = (reference for each in clearings for reference in (each.deposit, each.final))
    return {*treatment.replaces, *others, *filter(None, [treatment.superseded_by])}
