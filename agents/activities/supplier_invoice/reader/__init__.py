"""Reads an e-invoice: UBL, CII, a PDF that carries one, or a fapiao. Pure Python, and never on the network."""

from agents.activities.supplier_invoice.reader import pdf
from agents.activities.supplier_invoice.reader.errors import PlainPdfError, UnreadableInvoiceError
from agents.activities.supplier_invoice.reader.invoice import Adjustment, Invoice, Line, Party, VatGroup
from ledger import isolation
from ledger.messages import msg

__all__ = ["Adjustment", "Invoice", "Line", "Party", "PlainPdfError", "UnreadableInvoiceError", "VatGroup", "read"]

MAX_BYTES = 32 * 1024 * 1024


def read(name: str, content: bytes) -> Invoice:
    """The invoice in a file. The content tells the format; `name` is only for the messages."""
    try:
        return isolation.run(name, _read, name, content)
    except isolation.LimitError as error:
        raise UnreadableInvoiceError(error.message, code=error.code) from error


def _read(name: str, content: bytes) -> Invoice:
    from agents.activities.supplier_invoice.reader import document, terms  # Only the child process needs lxml.

    try:
        _check_size(content)
        xml = pdf.embedded_invoice(content) if pdf.is_pdf(content) else content
        _check_size(xml)
        return terms.invoice(document.parse(xml))
    except UnreadableInvoiceError as error:
        raise type(error)(msg("%(file)s: %(cause)s", file=name, cause=error.message), code=error.code) from error


def _check_size(content: bytes) -> None:
    if len(content) > MAX_BYTES:
        raise UnreadableInvoiceError(
            msg("The file is larger than %(limit)s MB. Ask for it without its attachments.", limit=MAX_BYTES >> 20),
            code="too_large",
        )
