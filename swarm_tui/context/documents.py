"""Documents as text: PDF, Word, Excel, PowerPoint, notebooks and web pages.

The libraries are the extra `documents`. Each is imported by the reader that needs it, as together they take
over a second to load.
"""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import PurePath
from typing import Any

from swarm_tui import limits
from swarm_tui.host.extras import missing_extras
from swarm_tui.text.decoding import decode_text

_PDF, _ZIP, _OFFICE_CONTAINER = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OFFICE_READERS = {".docx": "word_text", ".xlsx": "sheet_text", ".xlsm": "sheet_text", ".pptx": "slide_text"}
_OTHER_OFFICE = {".doc", ".xls", ".ppt", ".odt", ".ods", ".odp", ".pages", ".numbers"}
_OFFICE_TEXT = re.compile(rb"<(?:[wa]:)?[tv](?: [^<>]*)?>([^<]+)")
_TEMPLATE_TAG = re.compile(r"\{%|<%|<\?php|\{\{[#/>]? ?[\w.]+ ?(?:\||\}\})")
_DATA_ADDRESS = re.compile(r"(data:[\w/+.-]{1,60};base64,)[A-Za-z0-9+/=]{100,}")
_TOO_LARGE = f"it is over the limit of {limits.DOCUMENT_BYTES // limits.MIB} MiB for a document"
_EXPORT_LESS = "export the pages that matter"

Reader = Callable[[io.BytesIO, list[str]], Iterator[str]]
"""Yields a document's blocks of text, and adds the figures that it leaves out to the list."""


class Unreadable(Exception):
    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause)
        self.cure = cure


def is_document(name: str, start: bytes) -> bool:
    suffix = PurePath(name).suffix.lower()
    is_office = suffix in {*_OFFICE_READERS, *_OTHER_OFFICE} and start.startswith((_ZIP, _OFFICE_CONTAINER))
    return is_office or start.startswith(_PDF) or (suffix == ".ipynb" and bool(start.strip()))


def document_text(data: bytes, name: str = ".docx") -> tuple[str, list[str]]:
    """The text, and the figures that it leaves out."""
    if len(data) > limits.DOCUMENT_BYTES:
        raise Unreadable(_TOO_LARGE, _EXPORT_LESS)
    figures: list[str] = []
    blocks, size = [], 0
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and versions, which we do not read
            for block in _reader(data, f".{name.rpartition('.')[2].lower()}")(io.BytesIO(data), figures):
                blocks.append(block)
                if (size := size + len(block)) > limits.CONTEXT_BYTES:
                    raise _too_much_text()
    except Unreadable:
        raise
    except Exception as error:  # the libraries raise whatever a damaged file happens to cause
        raise Unreadable(f"it is damaged ({type(error).__name__})", "save it again") from None
    return "\n\n".join(blocks), figures


def is_web_page(name: str) -> bool:
    return name.lower().endswith((".html", ".htm", ".xhtml"))


def web_page_text(html: str) -> str | None:
    """What a browser would show. None for a template or a page with no text: their markup is what matters."""
    if _TEMPLATE_TAG.search(html):
        return None
    _require_readers()
    from inscriptis import get_text
    from inscriptis.model.config import ParserConfig

    try:
        text = get_text(html, ParserConfig(display_images=True, display_links=True))
    except (RecursionError, ValueError):
        return None
    return _without_data(text).strip("\n") if text.strip() else None


def _require_readers() -> None:
    if missing := missing_extras("documents"):
        raise Unreadable(f"it needs {missing}", "run that, or attach a text file")


def _reader(data: bytes, suffix: str) -> Reader:
    is_pdf = data.startswith(_PDF)
    if not is_pdf and (suffix in _OTHER_OFFICE or data.startswith(_OFFICE_CONTAINER)):
        raise Unreadable(
            "it is locked with a password, or in an office format that is not read",
            "save an unlocked copy as .docx, .xlsx, .pptx or PDF",
        )
    _require_readers()
    if is_pdf:
        return _pdf
    if suffix == ".ipynb":
        return _notebook
    _check_unpacked_size(data)
    reader: Reader = import_module(f"swarm_tui.context.{_OFFICE_READERS[suffix]}").blocks_of
    return reader


def _check_unpacked_size(data: bytes) -> None:
    """Parsing a file only to find that it is too long would take half a minute."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if (unpacked := sum(part.file_size for part in archive.infolist())) > limits.DOCUMENT_BYTES:
            raise Unreadable(_TOO_LARGE, _EXPORT_LESS)
        if unpacked > limits.CONTEXT_BYTES:
            parts = (archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
            if sum(sum(map(len, _OFFICE_TEXT.findall(part))) for part in parts) > limits.CONTEXT_BYTES:
                raise _too_much_text()


def _too_much_text() -> Unreadable:
    return Unreadable(f"its text is over the limit of {limits.CONTEXT_BYTES // limits.MIB} MiB", _EXPORT_LESS)


def _without_data(text: str) -> str:
    return _DATA_ADDRESS.sub(r"\1…", text)


def _notebook(file: io.BytesIO, figures: list[str]) -> Iterator[str]:
    import nbformat

    library: Any = nbformat  # it has no types
    notebook = library.reader.reads(decode_text(file.read()))  # `nbformat.reads` would log every flaw
    for number, cell in enumerate(library.convert(notebook, 4).cells, 1):
        yield f"[cell {number}, {cell.cell_type}]\n{_without_data(cell.source)}"
        pictures = len(cell.get("attachments") or ())
        for output in cell.get("outputs", ()):
            forms = output.get("data", {})
            text = forms.get("text/markdown") or forms.get("text/plain") or output.get("text") or ""
            if "text/html" in forms and (not text or text.startswith("<IPython.")):
                text = web_page_text(forms["text/html"]) or text
            if output.output_type == "error":
                text = "\n".join(output.get("traceback") or [f"{output.ename}: {output.evalue}"])
            pictures += any(form.startswith(("image/", "application/vnd.plotly")) for form in forms)
            if text.strip():
                yield f"[output]\n{_without_data(text.rstrip())}"
        if pictures:
            figures.append(f"{pictures} in cell {number}")
            yield "[figure left out]"


def _pdf(file: io.BytesIO, figures: list[str]) -> Iterator[str]:
    import logging

    from pypdf import PdfReader
    from pypdf.errors import DependencyError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    locked = Unreadable("it is locked with a password", "save an unlocked copy")
    try:
        reader = PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            raise locked
    except DependencyError:
        raise locked from None
    has_text = False
    for number, page in enumerate(reader.pages, 1):
        text, images = page.extract_text().strip(), len(page.images)
        has_text = has_text or bool(text)
        if images:
            figures.append(f"{images} on page {number}" if text else f"all of page {number}")
        yield "\n".join(filter(None, (f"[page {number}]", text, "[figure left out]" if images else "")))
    if not has_text:
        raise Unreadable("it is scanned, or has no text on its pages", "run it through OCR first")
