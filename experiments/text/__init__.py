"""Results in a designer's words, and in the shapes that charts take."""
