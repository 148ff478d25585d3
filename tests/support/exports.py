"""Reads the text back out of an exported file."""

import html
import re

import docx
import pptx
from pypdf import PdfReader


def text_of(path):
    match path.suffix:
        case ".pdf":
            return "\n".join(page.extract_text() for page in PdfReader(path).pages)
        case ".docx":
            return "\n".join(
                "".join(each.xpath(".//w:t/text()")) for each in docx.Document(path).element.xpath("//w:p")
            )
        case ".pptx":
            slides = pptx.Presentation(path).slides
            return "\n".join(text for slide in slides for text in slide.element.xpath(".//a:t/text()"))
        case ".html":
            return html.unescape(re.sub(r"<[^>]*>", "", path.read_text()))
    return path.read_text()
