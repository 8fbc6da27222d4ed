"""Writing a file so that a failure part-way loses nothing."""

import os
from pathlib import Path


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
