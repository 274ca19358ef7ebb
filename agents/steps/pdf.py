"""A heading, text and a table, set as a PDF. Pure Python; it runs in a child process."""

import io
import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from xml.sax.saxutils import escape

if TYPE_CHECKING:
    from reportlab.platypus import Flowable

_MARGIN, _SIZE, _PADDING = 56, 10, 12
_NARROWEST, _WIDEST = 30, 260


@dataclass(frozen=True)
class Content:
    """`figures` has the indexes of the columns that hold numbers. The same content gives the same bytes."""

    heading: str
    text: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    figures: Collection[int] = ()
    closing: str = ""
    day: date | None = None

    @property
    def characters(self) -> set[int]:
        texts = (self.heading, self.text, self.closing, *self.header, *itertools.chain(*self.rows))
        return {ord(each) for text in texts for each in text if each.isprintable() and not each.isspace()}


class Rendered(NamedTuple):
    """`lacking` has the characters that no font could draw."""

    content: bytes
    lacking: str


def render(content: Content) -> Rendered:
    from reportlab.lib.pagesizes import A4
    from reportlab.pdfbase import pdfmetrics
    from reportlab.platypus import SimpleDocTemplate

    from agents.steps import fonts

    latin = fonts.latin()
    others = {point for point in content.characters if point not in latin}
    font, drawn = fonts.chinese(others) if others else (None, set())
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    document = SimpleDocTemplate(
        file := io.BytesIO(),
        pagesize=A4,
        title=content.heading,
        author="",
        subject="",
        creator="Countersign",
        invariant=True,
        initialFontName=fonts.REGULAR,
        **margins,
    )
    try:
        if font:
            pdfmetrics.registerFont(font)
        story = _Setter(font.fontName if font else "", others).story(content, document.width - _PADDING)
        document.build(story, onFirstPage=partial(_date, content.day), onLaterPages=_number_page)
    finally:
        if font:
            font.unregister()
    return Rendered(file.getvalue(), "".join(map(chr, sorted(others - drawn))))


def _date(day: date | None, canvas: Any, _document: Any) -> None:
    # With no time zone, a reader shows the same day everywhere.
    if day:
        canvas.setDateFormatter(lambda *_now: f"D:{day:%Y%m%d}120000")


def _number_page(canvas: Any, document: Any) -> None:
    canvas.setFontSize(_SIZE - 2)
    canvas.drawCentredString(document.pagesize[0] / 2, _MARGIN / 2, str(document.page))


@dataclass(frozen=True)
class _Setter:
    """The code points in `others` are set in `other_font`."""

    other_font: str
    others: Collection[int]

    def story(self, content: Content, width: float) -> list["Flowable"]:
        heading = [self.paragraph(content.heading, bold=True, size=16, after=14)] if content.heading else []
        table = [self.table(content, width)] if content.header else []
        text, closing = (
            [self.paragraph(part, after=8) for part in each.split("\n\n") if part.strip()]
            for each in (content.text, content.closing)
        )
        return [*heading, *text, *table, *closing] or [self.paragraph("")]

    def table(self, content: Content, width: float) -> "Flowable":
        from reportlab.platypus import LongTable

        rows = [content.header, *content.rows]
        cells = [
            [
                self.paragraph(text, bold=row is content.header, right=at in content.figures)
                for at, text in enumerate(row)
            ]
            for row in rows
        ]
        wanted = [
            min(_WIDEST, max(_NARROWEST, *map(self.width, column))) + _PADDING for column in zip(*rows, strict=True)
        ]
        # Room to spare goes to the widest column of text. In a table of figures it is shared.
        if wanted.index(max(wanted)) in content.figures and max(wanted) * len(wanted) <= width:
            wanted = [width] * len(wanted)
        style = [
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("LINEBELOW", (0, 0), (-1, -1), 0.25, "grey"),
            ("LINEBELOW", (0, 0), (-1, 0), 0.8, "black"),
        ]
        return LongTable(
            cells, _fitted(wanted, width), style=style, repeatRows=1, splitInRow=1, spaceBefore=6, spaceAfter=14
        )

    def width(self, text: str) -> float:
        """In bold, and with a point to spare, so that no word of a heading is broken."""
        from reportlab.pdfbase.pdfmetrics import stringWidth

        from agents.steps import fonts

        latin = "".join(each for each in text if ord(each) not in self.others)
        return float(stringWidth(latin, fonts.BOLD, _SIZE)) + _SIZE * (len(text) - len(latin)) + 1

    def paragraph(
        self, text: str, *, bold: bool = False, right: bool = False, size: int = _SIZE, after: int = 0
    ) -> "Flowable":
        from reportlab.lib.styles import ParagraphStyle
        from reportlab.platypus import Paragraph

        from agents.steps import fonts

        runs = [
            (is_other, "".join(run)) for is_other, run in itertools.groupby(text, lambda each: ord(each) in self.others)
        ]
        # ReportLab reads a paragraph as markup, in which a user's text must stay text.
        markup = "".join(
            f'<font name="{self.other_font}">{escape(run)}</font>' if is_other else escape(run)
            for is_other, run in runs
        )
        style = ParagraphStyle(
            "text",
            fontName=fonts.BOLD if bold else fonts.REGULAR,
            fontSize=size,
            leading=size * 1.4,
            alignment=2 if right else 0,
            spaceAfter=after,
            wordWrap="CJK" if any(is_other for is_other, _run in runs) else None,
        )
        # French groups thousands with a narrow space, which not every font has.
        markup = markup.replace("\N{NARROW NO-BREAK SPACE}", "\N{NO-BREAK SPACE}")
        return Paragraph(markup.strip().replace("\n", "<br/>"), style)


def _fitted(wanted: list[float], width: float) -> list[float]:
    """Narrow columns get what they want. The widest share what is left, or take what is over."""
    widths = list(wanted)
    order = sorted(range(len(wanted)), key=wanted.__getitem__)
    for rank, at in enumerate(order):
        share = width / (len(order) - rank)
        widths[at] = share if at == order[-1] else min(wanted[at], share)
        width -= widths[at]
    return widths
