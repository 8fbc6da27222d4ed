"""Files as people have them, turned into the records of a playtest."""
