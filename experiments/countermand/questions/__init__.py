"""Countermand's questions, in the order of the report."""

from experiments.report.questions import Question

QUESTIONS = {
    "going_first": Question(
        "Is going first fair?", "rules:going_first", "rules:head_starts", ("going_first",)
    ),
    "penalty": Question(
        "What is the gentlest penalty that works?", "rules:penalty", "rules:stopping", ("stopping",)
    ),
    "remarks": Question("What of the playtesters' remarks?", "conditions:remarks"),
    "pace": Question("How do the spin and the speed of flipping change it?", "", "conditions:pace"),
    "bodies": Question("How do reach and handedness change it?", "", "conditions:bodies"),
    "length": Question("How long does it take, and would an ending rule help?", "", "rules:length"),
    "table": Question(
        "How do the table, the seats and a fifth row change it?", "", "conditions:table"
    ),
    "layouts": Question("Which set layouts are fair?", "", "conditions:set_layouts"),
    "access": Question(
        "What evens out a short reach, a seat or one hand?", "", "conditions:access"
    ),
    "luck": Question("What are sudden stops, forgetting and skill worth?", "", "conditions:luck"),
}
