"""Bytes to text, for files as editors and Windows really save them."""

import codecs

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 4096
_TEXT_CONTROLS = frozenset("\t\n\v\f\r\x08\x1a\x1b\x07")


def decode_text(data: bytes) -> str | None:
    """The text with plain newlines, or None if `data` is not text."""
    text = _decode(data)
    sample = text[:_SAMPLE]
    controls = sum(char < " " and char not in _TEXT_CONTROLS for char in sample)
    if "\0" in text or controls * 50 > len(sample):
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if encoding_without_mark := _unmarked_utf16(data[:_SAMPLE]):
        return data.decode(encoding_without_mark, "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # A stray byte in a UTF-8 file should cost one character, not every accent in it.
        lossy = data.decode("utf-8-sig", "replace")
        damaged = lossy.count("\ufffd")
        sound = len(lossy) - len(lossy.encode("ascii", "ignore")) - damaged
        return lossy if sound >= damaged else data.decode("cp1252", "replace")


def _unmarked_utf16(sample: bytes) -> str | None:
    """Mostly Latin text in UTF-16 has a zero in every second byte, and next to none in the others."""
    even, odd, half = sample[0::2].count(0), sample[1::2].count(0), len(sample) // 2
    if odd * 2 > half and even * 20 < half:
        return "utf-16-le"
    if even * 2 > half and odd * 20 < half:
        return "utf-16-be"
    return None
