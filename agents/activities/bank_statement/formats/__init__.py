"""Reading a bank's statements from CAMT.053 or MT940. Pure Python."""

from agents.activities.bank_statement.formats.statements import MOST_TRANSACTIONS, Statement, too_many
from ledger import isolation
from ledger.messages import msg
from ledger.refusals import RefusalError
from ledger.text import charsets


def read(name: str, content: bytes) -> list[Statement]:
    """In a child process. Refuses a file that holds no statement, or a damaged one."""
    return isolation.run(name, _read, content)


def _read(content: bytes) -> list[Statement]:
    from agents.activities.bank_statement.formats import camt, swift  # Only the child process needs lxml.

    text = charsets.decode(content).replace("\0", "").lstrip("\ufeff \t\r\n")
    statements = camt.read(text) if text.startswith("<") else swift.read(text)
    if not statements:
        raise RefusalError(msg("This is no bank statement in the format CAMT.053 or MT940. Your bank offers those."))
    if sum(each.size for each in statements) > MOST_TRANSACTIONS:
        raise too_many()
    return statements
