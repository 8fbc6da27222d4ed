"""Quick & Durdle's questions, in the order of the report."""

from experiments.report.questions import Question

QUESTIONS = {
    "how_often": Question("How often should you Durdle?", "card:how_often"),
    "card": Question(
        "Which numbers earn their place?", "card:numbers", "card:other_cards", ("variety",)
    ),
    "life": Question("What starting life?", "card:life", "card:other_lives", ("length", "wait")),
    "remarks": Question("What of the designers' own remarks?", "big_tables:remarks"),
    "best_play": Question("What is best play in a duel?", "", "best_play:duel"),
    "by_players": Question(
        "How do you play well at each size of table?", "", "best_play:by_players"
    ),
    "standoff": Question("Do three good players end up in a standoff?", "", "best_play:standoff"),
    "opponents": Question("What works against each kind of opponent?", "", "opponents:opponents"),
    "brainless": Question("Is there a brainless way to win?", "", "opponents:brainless"),
    "big_tables": Question(
        "Do big tables stall, and does hiding or ganging up pay?", "", "big_tables:big_tables"
    ),
}
