"""One module for each command: its flags, and its answer in words.

What only the answer needs is imported where it is used, so that a mistake is refused at once.
"""
