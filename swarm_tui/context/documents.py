"""PDF and DOCX files as text, with page or heading markers."""

import io
from collections.abc import Iterator

from swarm_tui import limits

_PDF, _ZIP, _OFFICE_CONTAINER = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TOO_LARGE = f"it is over the limit of {limits.DOCUMENT_BYTES // limits.MIB} MiB for a document"


class Unreadable(Exception):
    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause)
        self.cure = cure


def is_document(name: str, start: bytes) -> bool:
    return start.startswith(_PDF) or (
        name.lower().endswith(".docx") and start.startswith((_ZIP, _OFFICE_CONTAINER))
    )


def document_text(data: bytes) -> tuple[str, list[str]]:
    """The text, and the figures that it leaves out."""
    if len(data) > limits.DOCUMENT_BYTES:
        raise Unreadable(_TOO_LARGE, "export the pages that matter")
    if data.startswith(_OFFICE_CONTAINER):
        raise Unreadable(
            "it is locked with a password, or in Word's old format", "save an unlocked .docx copy"
        )
    figures: list[str] = []
    blocks, size = [], 0
    try:
        for block in (_pdf if data.startswith(_PDF) else _docx)(io.BytesIO(data), figures):
            blocks.append(block)
            if (size := size + len(block)) > limits.CONTEXT_BYTES:
                break  # the limit on all context then names it
    except Unreadable:
        raise
    except Exception as error:  # both libraries raise whatever a damaged file happens to cause
        raise Unreadable(f"it is damaged ({type(error).__name__})", "save it again") from None
    return "\n\n".join(blocks), figures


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


def _docx(file: io.BytesIO, figures: list[str]) -> Iterator[str]:
    import zipfile

    from swarm_tui.context.word_text import blocks_of

    if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > limits.DOCUMENT_BYTES:
        raise Unreadable(_TOO_LARGE, "export the pages that matter")
    return blocks_of(file, figures)
