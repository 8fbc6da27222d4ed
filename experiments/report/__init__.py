"""The report's list of questions, and those that are put to both games."""
