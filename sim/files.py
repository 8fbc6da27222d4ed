"""Writing a file so that a failure part-way loses nothing."""

import os
from pathlib import Path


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
