# mypy: disable-error-code="import-not-found,import-untyped"
"""Documents as agents write them, for document_check.py. Each names its arm in every field of its metadata."""

import datetime
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import docx
import matplotlib.figure
import openpyxl
import openpyxl.chart
import openpyxl.comments
import openpyxl.drawing.image
import openpyxl.packaging.custom
import pptx
import pptx.chart.data
import pptx.enum.chart
import pptx.util
import reportlab.lib.styles
import reportlab.platypus
import xlsxwriter
from PIL import Image, PngImagePlugin

CORE_PROPERTIES = ["author", "category", "comments", "content_status", "identifier", "keywords"]
CORE_PROPERTIES += ["language", "last_modified_by", "subject", "title", "version"]


@dataclass
class Author:
    """Remembers what was put into a file's body, all of which its extracted text must have."""

    arm: str
    # It sets the two sides of a pair apart.
    figure: int
    said: list[str] = field(default_factory=list)

    def say(self, text: str) -> str:
        self.said.append(text)
        return text

    def number(self, number: float) -> float:
        self.said.append(str(number))
        return number

    def picture(self, folder: Path) -> str:
        """A PNG whose name and metadata tell the arm."""
        notes = PngImagePlugin.PngInfo()
        notes.add_text("Author", self.arm)
        notes.add_text("Comment", self.arm, zip=True)
        notes.add_itxt("XML:com.adobe.xmp", self.arm)
        path = folder / f"{self.arm}.png"
        Image.linear_gradient("L").resize((120, 60)).save(path, pnginfo=notes, exif=self.exif())
        return str(path)

    def photograph(self) -> io.BytesIO:
        bytes_ = io.BytesIO()
        pixels = Image.radial_gradient("L").rotate(self.figure).convert("RGB")
        pixels.save(bytes_, "JPEG", comment=self.arm, exif=self.exif(), xmp=self.arm.encode())
        bytes_.seek(0)
        return bytes_

    def exif(self) -> Any:
        description, software, artist = 0x010E, 0x0131, 0x013B
        exif = Image.Exif()
        exif.update(dict.fromkeys([description, software, artist], self.arm))
        return exif


def with_python_docx(path: Path, author: Author, scratch: Path) -> None:
    say, document = author.say, docx.Document()
    for name in CORE_PROPERTIES:
        setattr(document.core_properties, name, author.arm)
    document.sections[0].header.paragraphs[0].text = say("Harbour Trust, reference 7741")
    document.sections[0].footer.paragraphs[0].text = say("Registered charity 204518")
    document.add_heading(say("Mooring agreement"), 0)
    document.add_heading(say("Fees & notice"), 1)
    fee = document.add_paragraph(say(f"The fee is £{author.figure},250.75 (−3.5% on renewal), or (a+b)*c_d <net>. "))
    fee.add_run(say("Überweisung, 請求書 and счёт ")).bold = True
    document.add_comment(fee.runs, say("Compare schedule 88."), author=author.arm, initials=author.arm)
    for style, text in [("List Bullet", "Water"), ("List Bullet 2", "Metered, 0.031 a litre"), ("List Number", "Pay")]:
        document.add_paragraph(say(text), style)
    for change, tag, text in [("del", "delText", "fortnightly"), ("ins", "t", "quarterly")]:
        fee._p.append(
            docx.oxml.parse_xml(
                f'<w:{change} {docx.oxml.ns.nsdecls("w")} w:id="9{len(text)}" w:author="{author.arm}" '
                f'w:date="2024-05-06T07:08:00Z"><w:r><w:{tag}>{say(text)}</w:{tag}></w:r></w:{change}>'
            )
        )
    table = document.add_table(3, 3, "Table Grid")
    for cell, text in zip(table._cells, ["Berth", "Metres", "Pounds", "North|East", "11.5", "1987"], strict=False):
        cell.text = say(text)
    table.cell(2, 0).merge(table.cell(2, 1)).text = say("Total due")
    table.cell(2, 2).add_table(1, 1).cell(0, 0).text = say("2042")
    document.add_picture(author.picture(scratch))
    document.add_picture(author.photograph(), width=docx.shared.Inches(1))
    document.add_page_break()
    document.add_paragraph(say("42"))
    document.save(path)


def with_python_pptx(path: Path, author: Author, scratch: Path) -> None:
    say, deck = author.say, pptx.Presentation()
    for name in CORE_PROPERTIES:
        setattr(deck.core_properties, name, author.arm)

    def box(left: float, top: float, width: float, height: float) -> list[Any]:
        return [pptx.util.Inches(length) for length in (left, top, width, height)]

    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 5))
    first.shapes.title.text = say("Ferry timetable")
    first.placeholders[1].text = say(f"{author.figure} sailings\nFares −4.25% & <falling>")
    first.notes_slide.notes_text_frame.text = say("Mention pier 63.\nThen invite questions.")
    first.shapes.add_picture(author.picture(scratch), *box(7, 6, 2, 1))
    first.shapes.add_group_shape().shapes.add_shape(1, *box(1, 6, 3, 1)).text = say("Grouped caption 515")
    second.shapes.title.text = say("Passengers")
    table = second.shapes.add_table(2, 2, *box(0.5, 1.5, 4, 1)).table
    for cell, text in zip(table.iter_cells(), ["Route", "Knots", "Islay", "14.75"], strict=True):
        cell.text = say(text)
    data = pptx.chart.data.CategoryChartData()
    data.categories = [say("Spring"), say("Autumn")]
    data.add_series(say("Tickets"), [author.number(3120), author.number(877.5)])
    chart = second.shapes.add_chart(pptx.enum.chart.XL_CHART_TYPE.COLUMN_CLUSTERED, *box(5, 2, 4, 4), data).chart
    book = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))
    book.properties.creator = author.arm
    book.save(inner := io.BytesIO())
    chart.part.chart_workbook.update_from_xlsx_blob(inner.getvalue())
    deck.save(path)


def with_openpyxl(path: Path, author: Author, scratch: Path) -> None:
    say, book = author.say, openpyxl.Workbook()
    for name in ["creator", "title", "description", "subject", "identifier", "keywords", "category", "lastModifiedBy"]:
        setattr(book.properties, name, author.arm)
    book.custom_doc_props.append(openpyxl.packaging.custom.StringProperty(name=author.arm, value=author.arm))
    sheet = book.active
    sheet.title = say("Stock")
    sheet.append([say("Timber"), say("Count"), say("Margin"), say("Ordered")])
    sheet.append([say("Oak\nplanks"), author.number(author.figure), 0.125, datetime.date(2024, 3, 5)])
    sheet.append([say("Larch"), author.number(-1234.5678), author.number(0.00031), True])
    sheet.append([say("Sum"), say("=SUM(B2:B3)*1.2")])
    sheet["C2"].number_format = "0.0%"
    author.said += ["12.5%", "2024-03-05", "TRUE"]
    sheet["A2"].comment = openpyxl.comments.Comment(say("Kiln dried for 19 days"), author.arm)
    chart = openpyxl.chart.BarChart()
    chart.title = say("Holdings")
    chart.add_data(openpyxl.chart.Reference(sheet, 2, 1, 2, 3), titles_from_data=True)
    sheet.add_chart(chart, "A12")
    sheet.add_image(openpyxl.drawing.image.Image(author.picture(scratch)), "A7")
    hidden = book.create_sheet(say("Workings"))
    hidden["AC900"], hidden.sheet_state = say("Far corner"), "hidden"
    book.save(path)


def with_xlsxwriter(path: Path, author: Author, scratch: Path) -> None:
    say = author.say
    with xlsxwriter.Workbook(path) as book:
        names = ["title", "subject", "author", "manager", "company", "category", "keywords", "comments", "status"]
        book.set_properties(dict.fromkeys(names, author.arm))
        book.set_custom_property("Made by", author.arm)
        sheet = book.add_worksheet(say("Payroll"))
        sheet.merge_range("A1:C1", say("Crew wages"))
        rows = [[say("Mate"), author.number(author.figure)], [say("Cook"), author.number(903.25)]]
        sheet.add_table("A2:B4", {"data": rows, "columns": [{"header": say("Rank")}, {"header": say("Weekly")}]})
        sheet.write("B5", say("=AVERAGE(B3:B4)"))
        sheet.write("B6", 1500, book.add_format({"num_format": "£#,##0.00"}))
        author.said.append("£1,500.00")
        sheet.write_rich_string("A7", say("Paid "), book.add_format({"bold": True}), say("late"), say(" twice"))
        sheet.write_comment("A3", say("Promoted in 2019"), {"author": author.arm})
        sheet.insert_textbox("D2", say("Excludes 6 apprentices"))
        sheet.insert_image("D10", author.picture(scratch))
        sheet.set_header("&C" + say("Confidential"))


def with_reportlab(path: Path, author: Author, scratch: Path) -> None:
    say, styles, flow = author.say, reportlab.lib.styles.getSampleStyleSheet(), reportlab.platypus
    rows = [["Item", "Hours", "Amount"], ["Survey of the hull", "7", "1,480.00"], ["Discount", "", "-96.50"]]
    author.said += ["10^3", "CO₂"]
    story = [
        flow.Paragraph(say("Invoice 2291"), styles["Title"]),
        flow.Paragraph(say(f"The first fitting took {author.figure} days, at £85 (net). " * 5), styles["Normal"]),
        flow.Paragraph("Ballast of 10<super>3</super> kg gave off CO<sub>2</sub> here.", styles["Normal"]),
        flow.Table([[say(cell) for cell in row] for row in rows]),
        flow.Image(author.picture(scratch)),
        flow.Image(author.photograph(), 60, 60),
        flow.PageBreak(),
        flow.Paragraph(say("Launched"), styles["Heading1"]),
        flow.Paragraph(say("1987"), styles["Normal"]),
    ]
    names = ["title", "author", "subject", "creator", "producer", "keywords"]
    flow.SimpleDocTemplate(str(path), **dict.fromkeys(names, author.arm)).build(story)


def with_matplotlib(path: Path, author: Author, _scratch: Path) -> None:
    say = author.say if path.suffix == ".pdf" else str
    figure = matplotlib.figure.Figure(layout="constrained")
    axes = figure.subplots()
    months = [say("January"), say("February"), say("March")]
    bars = axes.bar(months, [author.figure, 41.5, -12], label=say("Rainfall"))
    axes.bar_label(bars, [say(str(author.figure)), say("41.5"), say("−12")])
    axes.set(title=say("Office rainfall, first quarter"), xlabel=say("Month"), ylabel=say("Millimetres above mean"))
    axes.legend()
    names = ["Title", "Author", "Subject", "Keywords", "Creator", "Producer"]
    figure.savefig(path, metadata=dict.fromkeys(names, author.arm))


def with_pillow(path: Path, author: Author, _scratch: Path) -> None:
    picture = Image.open(author.photograph())
    picture.save(path, comment=author.arm, exif=author.exif(), xmp=author.arm.encode())


WRITERS: dict[str, Callable[[Path, Author, Path], None]] = {
    "agreement.docx": with_python_docx,
    "ferry.pptx": with_python_pptx,
    "stock.xlsx": with_openpyxl,
    "payroll.xlsx": with_xlsxwriter,
    "invoice.pdf": with_reportlab,
    "rainfall.pdf": with_matplotlib,
    "rain.png": with_matplotlib,
    "photo.jpg": with_pillow,
    "still.gif": with_pillow,
    "small.webp": with_pillow,
}
