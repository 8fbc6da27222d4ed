"""Users' files: read within a limit on size, and written so that a failure loses nothing."""

import io
import os
from pathlib import Path

from sim.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever happens part-way, `path` holds either its old content or all of the new."""
    path = path.resolve()
    draft = path.with_name(f".{os.urandom(6).hex()}.part")
    try:
        write_draft(draft, content, like=path)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_draft(draft: Path, content: bytes, like: Path) -> None:
    """Write a new file through to the disk, with the permissions of the file it is `like`."""
    with draft.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if like.is_file():
        draft.chmod(like.stat().st_mode)


# Left to choose among all that it knows, a detector can misread a short list of numbers.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# These share their bytes with Windows-1252, and a few names are too little to tell them apart.
_OTHER_CODE_PAGES = ("Windows-1250", "Windows-1251", "Windows-1253")


def user_path(place: str | os.PathLike[str]) -> Path:
    """`~` is the home folder. A name such as `~draft.txt` stays, where pathlib would raise."""
    return Path(os.path.expanduser(place))  # noqa: PTH111


def read_text(path: Path, most_bytes: int) -> str:
    return decode(read_bytes(path, most_bytes), path)


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with user_path(path).open("rb") as file:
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
    """The text, with plain newlines. `path` is the name for a refusal."""
    import chardet

    if content.startswith(rb"{\rtf"):
        raise InputError(
            f"{path} is rich text, not plain text. In TextEdit choose Format > Make Plain Text "
            "and save it again; in Word or WordPad, save it as plain text."
        )
    not_text = InputError(
        f"{path} is not a text file. Save it as plain text (UTF-8) and try again."
    )
    encoding = chardet.detect(
        content, include_encodings=_ENCODINGS + _OTHER_CODE_PAGES, max_bytes=len(content) + 1
    )["encoding"]
    if encoding is None:
        raise not_text
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read().rstrip("\x1a")
    except UnicodeError:
        raise not_text from None
    if encoding in _OTHER_CODE_PAGES and content.decode(encoding) != content.decode(
        "cp1252", "replace"
    ):
        raise InputError(
            f"{path} does not say which alphabet its accented letters are in, so they could be "
            "misread. Save it as UTF-8 (in Excel, as CSV UTF-8) and try again."
        )
    return text
