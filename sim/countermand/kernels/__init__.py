"""The compiled loops that play Countermand, and the records that they work on."""
