"""What evens out unequal Countermand players: who they are, the aids to try, and the search."""
