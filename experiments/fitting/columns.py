"""The columns of each kind of log, as the templates and the printed playtest sheets head them."""

SPIN_COLUMNS = ("Player", "Coin", "Spin (s)")
FLIP_COLUMNS = ("Player", "Row", "Hands", "Cards", "Seconds")
COUNTERMAND_COLUMNS = ("Game", "Player", "Spin (s)", "Flips", "Caught", "Winner", "Minutes")
DURDLE_COLUMNS = ("Game", "Round", "Player", "Side", "Number", "Target", "Winner", "Minutes")

# How far the hand moves to each card of a timed row, in cm.
NEAR_MOVE = 10.0
FAR_MOVE = 40.0

SPIN_INSTRUCTIONS = (
    "Time each spin from letting go until the coin is still. Write down the duds too."
)
FLIP_INSTRUCTIONS = (
    f"Time a row of about ten cards with one hand and with two. Near: the cards lie {NEAR_MOVE:g} "
    f"cm apart at your edge of the table. Far: they lie {FAR_MOVE:g} cm away and your hand comes "
    "back to the edge after each card."
)
COUNTERMAND_INSTRUCTIONS = (
    "One line for each turn. Mark Caught with an x. Fill in Winner and Minutes on the last line "
    "of each game."
)
DURDLE_INSTRUCTIONS = (
    "One line for each player in each round. Side is Q or D. Fill in Winner and Minutes on the "
    "last line of each game."
)
