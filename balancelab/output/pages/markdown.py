"""The report as Markdown, for reading in a repository."""

import re

from balancelab.output.pages.outline import Chapter
from balancelab.output.pages.templating import environment
from experiments.report.shapes import Report
from experiments.text.wording import inert

# What could start emphasis, a link, a tag, an entity, a formula, a cell or a block.
_SPECIAL = re.compile(
    r"[\\`*\[\]<>|$~#]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@|^[-+=]"
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


class _Marked(str):
    """Already Markdown."""


def report_markdown(report: Report, chapters: list[Chapter], version: str) -> str:
    # Whatever a template prints passes through `escaped`, as autoescape does for HTML.
    templates = environment(finalize=escaped)
    templates.filters |= {"code": code, "marked": _Marked}
    page = templates.get_template("report.md")
    text = page.render(report=report, chapters=chapters, version=version)
    return re.sub(r"\n{3,}", "\n\n", text)


def escaped(text: object) -> str:
    if isinstance(text, _Marked):
        return text
    return _LIST_NUMBER.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", _one_line(text)))


def code(text: object) -> str:
    """A code span, fenced by more backticks than it holds."""
    line = _one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if "`" in line or not line else ""
    return _Marked(f"{fence}{padding}{line}{padding}{fence}")


def _one_line(text: object) -> str:
    return inert(" ".join(str(text).split()))
