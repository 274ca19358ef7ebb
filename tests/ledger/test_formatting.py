import io
import zipfile

from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from ledger import spreadsheets
from ledger.spreadsheets import formatting


def withdrawn(book):
    out = io.BytesIO()
    book.save(out)
    return {sheet.name: sheet.withdrawn for sheet in spreadsheets.read("file", out.getvalue())}


def workbook():
    book = Workbook()
    for sheet in (book.active, book.create_sheet("R&D")):
        for number in range(1, 6):
            sheet.append([f"R{number}", number])
    return book


def test_hidden_and_struck_rows_are_known_by_sheet():
    book = workbook()
    sheet = book["R&D"]
    sheet.row_dimensions[2].hidden = True
    sheet["B3"].font = Font(strike=True)
    sheet["A5"] = CellRichText("R5, ", TextBlock(InlineFont(strike=True), "R6"))

    assert withdrawn(book) == {"Sheet": set(), "R&D": {2, 3, 5}}


def test_other_formatting_withdraws_nothing():
    book = workbook()
    book.active["A1"].font = Font(bold=True, strike=False)
    book.active["C2"].font = Font(strike=True)
    book.active.column_dimensions["B"].hidden = True

    assert withdrawn(book) == {"Sheet": set(), "R&D": set()}


def test_a_shared_string_may_be_struck_in_part_as_excel_saves_it():
    parts = {
        "workbook.xml": '<workbook xmlns:r="r"><sheets><sheet name="BOM" r:id="a"/></sheets></workbook>',
        "_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" Target="worksheets/s.xml"/></Relationships>',
        "sharedStrings.xml": '<sst xmlns="m"><si><t>R1</t></si><si><r><rPr><strike/></rPr><t>R2</t></r></si></sst>',
        "worksheets/s.xml": '<worksheet xmlns="m"><row r="1"><c t="s"><v>0</v></c><c><v>1</v></c></row>'
        '<row r="4"><c t="s"><v>1</v></c></row></worksheet>',
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(f"xl/{name}", xml)

    assert formatting.withdrawn_rows(out.getvalue()) == {"BOM": {4}}
