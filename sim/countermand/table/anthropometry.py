"""Published body measurements, in cm: ANSUR II (US Army 2012; adults, not the general public)."""

REACH_PER_HEIGHT = 0.486
REACH_AT_NO_HEIGHT = -4.5
REACH_SD = 3.2  # among people of one height
WOMEN_HEIGHT, WOMEN_HEIGHT_SD = 162.8, 6.4
MEN_HEIGHT, MEN_HEIGHT_SD = 175.6, 6.9


def usual_reach(height: float, body_depth: float) -> float:
    """Thumbtip reach from the table's edge, which is `body_depth` in front of the back."""
    return REACH_PER_HEIGHT * height + REACH_AT_NO_HEIGHT - body_depth
