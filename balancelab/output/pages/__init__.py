"""The report and the replay as pages. They are drawn from JSON alone, and simulate nothing."""

from balancelab.output.pages.rendering import replay_page, report_files
from balancelab.output.pages.saved import read_report

__all__ = ["read_report", "replay_page", "report_files"]
