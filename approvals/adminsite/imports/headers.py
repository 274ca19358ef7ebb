"""Finding the header row, and guessing the field of each column. The preview lets a person overrule the guess."""

import re
import unicodedata
from dataclasses import dataclass
from dataclasses import field as dataclass_field
from functools import cached_property

from django.conf import settings
from django.utils import translation

from approvals.adminsite.imports.targets import Target
from ledger.spreadsheets import Row, Sheet, column_letter
from ledger.spreadsheets.sheets import Arrangement

MAX_COLUMNS = 200
_SEARCHED_ROWS = 30
# What other systems call a field of this name, alone or after a word for the table: "Customer no.".
_SYNONYMS = {
    "code": ["no", "nr", "number", "Nummer", "id", "编码", "编号", "代码"],
    "name": ["", "名称", "full name", "legal name", "company name"],
    "company": ["customer", "customer name", "company name", "client", "客户", "客户名称"],
    "domain": ["email domain"],
    "kind": ["type", "类型", "类别"],
    "email": ["mail", "email address", "邮箱", "电子邮箱", "电子邮件"],
    "phone": ["telephone", "tel", "phone number", "电话"],
    "username": ["login", "账号"],
    "first_name": ["given name", "Vorname", "名", "full name", "姓名"],
    "last_name": ["surname", "family name", "Nachname", "姓"],
    "teams": ["team", "group", "groups"],
    "vat_id": [
        *("VAT", "VAT no.", "VAT number", "VAT reg. no.", "VAT registration no.", "VAT registration number"),
        *("VAT identification number", "USt-IdNr.", "USt-ID", "UID", "N° TVA", "Partita IVA", "BTW-nummer"),
        *("增值税号", "统一社会信用代码"),
    ],
    "tax_number": ["tax no.", "tax ID", "TIN", "EIN", "Steuernummer", "税号"],
    "legal_id": ["company no.", "company number", "company registration number", "registration no.", "SIREN"],
    "bank_accounts": ["IBAN", "IBANs", "IBAN no.", "IBAN number", "bank account", "bank account no.", "银行账号"],
    "default_account": ["expense account", "GL account"],
    "address": ["postal address", "Anschrift", "Adresse"],
    "country": ["country code", "Land", "国家"],
    "payee": ["beneficiary", "account holder"],
}
# Further words for a table, besides its own name and its app's.
_TABLE_WORDS = {
    "crm.company": ["client", "Kunde", "Kunden", "Firma"],
    "crm.contact": ["contact person"],
    "finance.supplier": ["vendor", "creditor", "Lieferant", "Lieferanten", "Kreditor", "Kreditoren"],
}


@dataclass(frozen=True)
class Layout:
    """`fields` has a field's name for each column's index, where the column is imported.

    `fixed` has the texts that were typed once, by field, for all rows that have none.
    """

    sheet: Sheet
    header: Row
    fields: dict[int, str]
    fixed: dict[str, str] = dataclass_field(default_factory=dict)

    @property
    def body(self) -> list[Row]:
        return [row for row in self.sheet.rows if row.number > self.header.number]

    @property
    def width(self) -> int:
        return min(len(self.header.cells), MAX_COLUMNS)

    @cached_property
    def unused(self) -> list[str]:
        """The columns that hold something and are not imported, each by its letter and header."""
        filled = {at for row in self.body for at, cell in enumerate(row.cells) if cell} - self.fields.keys()
        return [self.label(at) for at in sorted(filled) if not self.is_added(at)]

    @cached_property
    def arrangement(self) -> Arrangement:
        own = self.sheet.arrangement
        return own if own and own.header.number == self.header.number else Arrangement(self.header, {}, {}, [])

    def is_added(self, index: int) -> bool:
        """Whether the file has no such column, and its values were worked out from the others."""
        return index >= len(self.arrangement.header.cells)

    def label(self, index: int) -> str:
        """As the file has it."""
        if self.is_added(index):
            return ""
        return f"{column_letter(index)} ({self.arrangement.header.cells[index]})".removesuffix(" ()")


def guess(target: Target, sheet: Sheet, header_row: int | None = None) -> Layout:
    """The header is the row that names most fields. Among equals it is the widest, and then the first."""
    names = _names(target)
    chosen = [row for row in sheet.rows if row.number == header_row]
    layouts = [Layout(sheet, row, _fields(row, names, sheet)) for row in chosen or sheet.rows[:_SEARCHED_ROWS]]
    best = max(layouts, key=lambda each: len(each.fields))
    if best.fields:
        return max((each for each in layouts if len(each.fields) == len(best.fields)), key=_breadth)
    widest = max(map(_breadth, layouts))
    return next(each for each in layouts if 2 * _breadth(each) > widest)


def _breadth(layout: Layout) -> int:
    return sum(map(bool, layout.header.cells))


def _fields(row: Row, names: dict[str, tuple[int, str]], sheet: Sheet) -> dict[int, str]:
    """Where two columns could be one field, the closer name has it. A hidden or struck column has none."""
    standing = enumerate(sheet.without_struck(row).cells[:MAX_COLUMNS])
    cells = [(index, _folded(text)) for index, text in standing if index not in sheet.hidden_columns]
    fields: dict[str, int] = {}
    for (_distance, field), index in sorted((names[cell], index) for index, cell in cells if cell and cell in names):
        fields.setdefault(field, index)
    return {index: field for field, index in fields.items()}


def _names(target: Target) -> dict[str, tuple[int, str]]:
    """For each header that is understood, how far it is from the field's own name, and the field.

    A synonym that fits two fields goes to the earlier: "Company name" is a contact's company, and a supplier's name.
    """
    own: dict[str, str] = {}
    others: dict[str, str] = {}
    plain: dict[str, str] = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            subjects = (target.meta.verbose_name, target.meta.app_config.verbose_name)
            prefixes = [_folded(str(each)).removesuffix("s") for each in subjects]
            prefixes += map(_folded, _TABLE_WORDS.get(target.table.address, ()))
            for name, column in target.columns.items():
                own |= {_folded(str(column.field.verbose_name)): name}
                words = [name, *_SYNONYMS.get(name, ())]
                plain = {_folded(word): name for word in words} | plain
                others |= {prefix + _folded(word): name for prefix in prefixes for word in words}
    # Alone, these head a running number as often as a code.
    others |= {header: name for header, name in plain.items() if header not in ("no", "nr", "nummer", "id")}
    own |= {_folded(name): name for name in target.columns}
    return {header: (distance, name) for distance, found in ((1, others), (0, own)) for header, name in found.items()}


def _folded(header: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header[:200]).casefold())
