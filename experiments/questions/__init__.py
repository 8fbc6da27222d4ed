"""The designer's questions. Each is one file with `QUESTION` and `answer(study) -> Finding`."""
