"""One module for each page. A GET draws the page whole, and a POST does one thing to it."""
