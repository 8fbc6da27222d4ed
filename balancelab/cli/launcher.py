"""The words with which the user starts the lab, so that a printed next step works when typed.

Messages and results always say `balancelab COMMAND`. Only the terminal respells that.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from experiments.text.wording import quoted_for_shell

TOLD_BY_RUN_PY = "BALANCELAB_STARTED_AS"

_words = "balancelab"
_mention: re.Pattern[str] | None = None


def notice_how_started(commands: Iterable[str]) -> None:
    global _words, _mention
    if told := os.environ.pop(TOLD_BY_RUN_PY, ""):
        _words = told
    elif Path(sys.argv[0]).stem == "balancelab":
        _words = _as_typed(sys.argv[0])
    else:
        _words = f"{_as_typed(sys.orig_argv[0])} -m balancelab"
    followers = "|".join([*commands, "COMMAND", "--help"])
    _mention = re.compile(rf"(?<![\w/\\.-])(?<!-m )balancelab(?=\s+(?:{followers})\b)")


def respelt(text: str) -> str:
    """With each `balancelab COMMAND` as this user would type it. Doing it twice does no harm."""
    return _mention.sub(lambda _: _words, text) if _mention else text


def _as_typed(program: str) -> str:
    """Its bare name if that finds it, since the system hands over a whole path either way."""
    name = Path(program).name.removesuffix(".exe")
    found = shutil.which(name)
    if found and Path(found).absolute().parent == Path(program).absolute().parent:
        return name
    return quoted_for_shell(program)
