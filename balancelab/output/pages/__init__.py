"""The report and the replay as pages. They are drawn from JSON alone, and simulate nothing."""

from balancelab.output.pages.folder import report_files
from balancelab.output.pages.html import replay_page
from balancelab.output.pages.saved import read_report

__all__ = ["read_report", "replay_page", "report_files"]
