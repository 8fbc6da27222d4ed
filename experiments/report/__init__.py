"""The report: its questions, the verdict and summary, and the shapes that are saved."""
