"""Quick & Durdle in plain Python, from the rules. It shares no code with the simulator."""


def play_round(lives, plays, quick_compare="target", lower_quick="nothing", match="blocks"):
    """`plays` maps each living player to (side, number, target). Returns the new lives."""
    after = dict(lives)
    for attacker, (side, number, target) in plays.items():
        if side != "Q":
            continue
        their_side, their_number, their_target = plays[target]
        facing = their_side == "Q" and their_target == attacker
        incoming = [n for s, n, t in plays.values() if s == "Q" and t == attacker]
        lands = quick_compare != "all_attackers" or all(number > n for n in incoming)
        if their_side == "D" and their_number == number:
            after[attacker] -= number
            after[target] -= number if match == "trades" and lands else 0
        elif their_side == "D" or (quick_compare == "mutual" and not facing):
            after[target] -= number if lands else 0
        elif number > their_number:
            if lands or (facing and lower_quick == "backfire"):
                after[target] -= number - their_number
        elif lower_quick == "backfire" and not facing:
            after[attacker] -= their_number - number
    return after


def play_at_random(rng, players, life, **readings):
    """The winner (None for a draw) and the number of rounds."""
    lives, rounds = dict.fromkeys(range(players), life), 0
    while len(lives) > 1:
        plays = {
            me: (rng.choice("QD"), rng.randint(1, 5), rng.choice([p for p in lives if p != me]))
            for me in lives
        }
        lives = {p: left for p, left in play_round(lives, plays, **readings).items() if left > 0}
        rounds += 1
    return next(iter(lives), None), rounds
