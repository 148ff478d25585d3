"""PDF and DOCX files as context. The files are made here, by other libraries than those that read them."""

import io
import zipfile
from pathlib import Path

import docx
import pypdf
import pytest
import typst
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from swarm_tui.context.gathering import read_context
from swarm_tui.domain.errors import Refused


@pytest.fixture(autouse=True)
def picture(home):
    Image.new("RGB", (20, 20), "red").save("chart.png")


def write_pdf(name, source):
    Path("source.typ").write_text(source)
    Path(name).write_bytes(typst.compile("source.typ", ignore_system_fonts=True))


def test_a_pdf_is_read_by_page_and_its_figures_are_named():
    write_pdf("plan.pdf", 'Café budget\n#pagebreak()\nRisks\n#image("chart.png")')
    gathered = read_context(["plan.pdf"])
    assert gathered.files[0].text == "[page 1]\nCafé budget\n\n[page 2]\nRisks\n[figure left out]"
    assert "plan.pdf: 1 on page 2" in gathered.checks[0].text


def test_a_docx_keeps_its_headings_lists_and_tables_in_order_and_names_its_figures():
    document = docx.Document()
    document.add_heading("Risks", 2)
    document.add_paragraph("Stale data", "List Bullet")
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Redis", "€40"
    document.add_picture("chart.png")
    document.save("Plan.DOCX")
    gathered = read_context(["Plan.DOCX"])
    assert (
        gathered.files[0].text
        == "## Risks\n\n- Stale data\n\n| Redis | €40 |\n\n[figure left out: Picture 1]"
    )
    assert "Picture 1" in gathered.checks[0].text


def test_a_docx_gives_all_that_its_reader_sees_and_nothing_that_was_struck_out():
    def run(text):
        return f"<w:r><w:t>{text}</w:t></w:r>"

    def paragraph(*inner):
        return f"<w:p>{''.join(inner)}</w:p>"

    def table(*cells):
        return f"<w:tbl><w:tr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr></w:tbl>"

    blocks = (
        f"<w:sdt><w:sdtContent>{paragraph(run('Controlled'))}</w:sdtContent></w:sdt>",
        paragraph(f"<w:del>{run('struck')}</w:del><w:ins><w:fldSimple>{run('May')}</w:fldSimple></w:ins>"),
        table(paragraph(f"<w:ins>{run('added')}</w:ins>"), table(paragraph(run("inner")))),
        paragraph(f"<w:r><w:pict><w:txbxContent>{paragraph(run('Boxed'))}</w:txbxContent></w:pict></w:r>"),
        paragraph(run("Free"), '<w:r><w:footnoteReference w:id="2"/></w:r>'),
    )
    document = docx.Document()
    document.element.body[:0] = parse_xml(f"<w:body {nsdecls('w')}>{''.join(blocks)}</w:body>")
    note = f'<w:footnote w:id="2">{paragraph(run("For a year"))}</w:footnote>'
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save("terms.docx")
    assert read_context(["terms.docx"]).files[0].text.split("\n\n") == [
        *("Controlled", "May", "| added | inner |", "[text box: Boxed]"),
        *("Free[footnote 2]", "[footnote 2] For a year"),
    ]


def test_a_scanned_locked_or_damaged_document_is_refused_with_that_reason_and_left_out_of_a_folder():
    Path("docs").mkdir()
    write_pdf("docs/scan.pdf", '#image("chart.png")')
    write_pdf("docs/sound.pdf", "Words")
    locked = pypdf.PdfWriter(clone_from="docs/sound.pdf")
    locked.encrypt("secret")
    locked.write("docs/locked.pdf")
    Path("docs/torn.pdf").write_bytes(Path("docs/sound.pdf").read_bytes()[:300])
    reasons = {"scan": "it is scanned", "locked": "locked with a password", "torn": "damaged"}
    for name, reason in reasons.items():
        with pytest.raises(Refused, match=f"{name}.pdf.*{reason}"):
            read_context([f"docs/{name}.pdf"])
    gathered = read_context(["docs"])
    assert ([file.name for file in gathered.files], len(gathered.checks)) == (["docs/sound.pdf"], 3)


def test_a_docx_that_unpacks_past_the_limit_is_refused_unread():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(65 * 2**20))
    Path("bomb.docx").write_bytes(packed.getvalue())
    with pytest.raises(Refused, match="limit of 64 MiB"):
        read_context(["bomb.docx"])
