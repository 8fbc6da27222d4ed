"""Files: reading within a limit, text in whichever encoding it was saved, and safe writing."""

import codecs
import os
from pathlib import Path

from sim.errors import InputError


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}. Check the name and folder.") from None
    if len(content) > most_bytes:
        raise InputError(
            f"{path} is larger than the limit of {most_bytes / 1e6:g} MB. "
            "Check that it is the right file."
        )
    return content


def decode(content: bytes, path: Path) -> str:
    """Text with plain newlines, from UTF-8, UTF-16 (with or without a mark) or Windows-1252."""
    encodings = ["utf-8-sig", "cp1252"]
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = ["utf-32"]
    elif content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif content.count(0) > len(content) / 4:
        little = content[1::2].count(0) > content[::2].count(0)
        encodings = ["utf-16-le" if little else "utf-16-be"]
    for encoding in encodings:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    raise InputError(f"{path} is not a text file. Save it as plain text (UTF-8) and try again.")


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever happens part-way, `path` holds either its old content or all of the new."""
    path = path.resolve()
    draft = path.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
