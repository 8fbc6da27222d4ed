"""Results as text, JSON, pictures, pages and PDFs, and the safe writing of their files."""
