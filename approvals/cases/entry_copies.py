"""Records that people entered on the cards of another case."""

from django.contrib.auth.models import User

from approvals.cases import access, rows
from approvals.cases.casework import Casework
from approvals.models import Case
from ledger import dictionary, drafts
from ledger.drafts import overlay
from ledger.messages import msg
from ledger.refusals import RefusalError


def copy(work: Casework, number: str, address: str) -> drafts.Written:
    """Take over the new records that people entered in another case. They become preparers of this one."""
    case, table, fixed = work.case, dictionary.table(address), rows.spec(work, address).fixed
    source = Case.objects.filter(number=number, activity=case.activity, driver=case.driver).first()
    new = [row for row in drafts.rows(source.draft, address) if row.is_new] if source else []
    authors = [{cell.author for name in row.values.keys() - fixed if (cell := row.cell(name))} for row in new]
    if not (source and new) or any(author.kind != "person" for each in authors for author in each):
        raise RefusalError(
            msg("Nobody has entered a new record of %(address)s in case %(case)s.", address=address, case=number)
        )
    written = drafts.Written()
    for row, own in zip(new, authors, strict=True):
        on_file = overlay.get(None, address, row.key)
        if on_file and not source.released and not row.values.items() <= on_file.values.items():
            problem = msg("%(table)s “%(key)s” is already on file.", table=table.label, key=table.key_label(row.key))
            raise RefusalError(problem)
        if on_file is None:
            patch = {name: value for name, value in row.values.items() if name not in (*table.key, *fixed)}
            author = min(own, key=lambda each: each.name)
            written.created.extend(rows.write(work, address, [drafts.Row(row.key, patch)], author).created)
            for user in User.objects.filter(username__in=[each.name for each in own]):
                access.mark_preparer(work, user)
    return written
