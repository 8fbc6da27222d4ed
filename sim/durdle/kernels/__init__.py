"""The compiled loop that plays Quick & Durdle, and the records that it works on."""
