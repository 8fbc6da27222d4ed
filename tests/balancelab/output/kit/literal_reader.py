"""A player who knows only what is printed, and takes it literally.

It shares no code with the lab's wording, so a sentence that misstates its rule plays differently.
"""

import math
import re
from fractions import Fraction

TIMES = {"twice": 2, "three times": 3, "half": "1/2", "a third": "1/3", "a quarter": "1/4"}
TIMES |= {"a fifth": "1/5", "a tenth": "1/10", "two thirds": "2/3", "three quarters": "3/4"}
TIMES |= {"one and a half times": "3/2"}
# Each is a Python expression in what a player can see.
THINGS = {
    "your number": "mine",
    "that number": "mine",
    "their number": "theirs",
    "the difference": "abs(mine - theirs)",
    "the lower number": "min(mine, theirs)",
    "the higher number": "max(mine, theirs)",
    "the sum of the numbers": "mine + theirs",
    "the number of players": "players",
    "the number of the round": "round",
    "the damage that you dealt": "dealt",
    "the damage that you took": "taken",
    "the number of Quicks that your Durdle matched": "matched",
    "the number of Quicks that pointed at you": "attackers",
    "your number for each Quick that your Durdle matched": "mine * matched",
    "as many cards as you flipped": "flips",
    "as many cards as you had when you spun": "held",
    "as many cards as you have after flipping": "held + flips",
    "as many cards as your opponent had when you spun": "cards - held",
    "as many cards as the number of the round": "round",
    "as many cards as the times that you were caught before": "catches",
}
CONDITIONS = {
    r"the numbers are exactly 1 apart": "abs(mine - theirs) == 1",
    r"the numbers are 1 or 2 apart": "abs(mine - theirs) <= 2",
    r"their number is higher": "theirs > mine",
    r"their number is lower": "theirs < mine",
    r"their number is the same": "theirs == mine",
    r"their number is exactly 1 higher": "theirs == mine + 1",
    r"their number is exactly 1 lower": "theirs == mine - 1",
    r"their number is higher by 2 or more": "theirs >= mine + 2",
    r"their number is lower by 2 or more": "theirs <= mine - 2",
    r"(?:your number is|your number was|it is) (\d+) or more": r"mine >= \1",
    r"your number was (\d+) or less": r"mine <= \1",
    r"their number is (\d+) or more": r"theirs >= \1",
    r"you played a Durdle": "durdled",
    r"you played a Quick": "not durdled",
    r"nobody pointed at you": "attackers == 0",
    r"any Quick pointed at you": "attackers > 0",
    r"your Durdle matched a Quick": "matched > 0",
    r"you (dealt|took) damage": r"\1 > 0",
    r"you (dealt|took) no damage": r"\1 == 0",
    r"(\d+) or more Quicks pointed at you": r"attackers >= \1",
    r"you have (\d+) life or less": r"life <= \1",
    r"you have (\d+) life or more": r"life >= \1",
    r"(?:in every round )?from round (\d+) on": r"round >= \1",
    r"in rounds 1 to (\d+)": r"round <= \1",
    r"(?:on )?the first player's first turn": "round == 1 and first",
    r"(?:on )?the second player's first turn": "round == 1 and not first",
    r"(?:on )?your first turn": "round == 1",
    r"you went first": "first",
    r"you went second": "not first",
    r"the coin fell over almost at once \(a dud\)": "stop == 'dud'",
    r"the coin stopped without rattling first, or fell over almost at once": "stop != 'rattle'",
    r"the coin spun for a while and stopped without rattling first": "stop == 'sudden'",
    r"you have not been caught before in this game": "catches == 0",
    r"you have been caught (\d+) or more times before in this game": r"catches >= \1",
    r"you had (\d+) cards or more when you spun": r"held >= \1",
    r"you had (\d+) cards or fewer when you spun": r"held <= \1",
    r"you flipped no cards": "flips == 0",
    r"you flipped (\d+) or more cards": r"flips >= \1",
    r"you flipped no more than (\d+)": r"flips <= \1",
}


def amount(words, facts):
    words = re.sub(r"^(damage|life) equal to ", "", words)
    if plain := re.fullmatch(r"nothing|no cards|(\d+)( damage| life| cards?)?", words):
        return int(plain[1] or 0)
    if each := re.fullmatch(
        r"(\d+) life for each Quick that (your Durdle matched|pointed at you)", words
    ):
        return int(each[1]) * facts["matched" if "matched" in words else "attackers"]
    start, times, thing, rounded, sign, plus, least, most = re.fullmatch(
        rf"(?:(-?\d+) minus )?(?:({'|'.join(TIMES)}|\d+ times)(?: of)? )?({'|'.join(THINGS)})"
        r"(?:, rounded (up|down))?(?:,? (plus|minus) (\d+))?"
        r"(?:, but never(?: less than (\d+))?(?: or)?(?: more than (\d+))?)?",
        words,
    ).groups()
    value = Fraction(TIMES.get(times) or (times or "1").split()[0]) * eval(THINGS[thing], {}, facts)
    value = value if start is None else int(start) - value
    value = {"up": math.ceil, "down": math.floor, None: Fraction}[rounded](value)
    value += int(plus or 0) * (-1 if sign == "minus" else 1)
    return min(max(value, int(least) if least else -math.inf), int(most) if most else math.inf)


def holds(words, facts):
    words = re.sub("^[Ii]f ", "", words)
    for pattern, test in CONDITIONS.items():
        if found := re.fullmatch(pattern, words, re.IGNORECASE):
            return eval(found.expand(test).replace("took", "taken"), {}, facts)
    one, other = words.split(" and ")
    return holds(one, facts) and holds(other, facts)


def with_exception(text, opening, verb, facts):
    """From '{opening} AMOUNT.', and any 'But CONDITION, {verb} AMOUNT instead.' after it."""
    exception = rf"(?: But ([^.]*), {verb} ([^.]*?)(?: instead)?\.)?"
    usual, when, then = re.search(rf"{opening} ([^.]*)\.{exception}", text, re.IGNORECASE).groups()
    return amount(then if when and holds(when, facts) else usual, facts)


def starting_life(text, players):
    if found := re.search(r"Your starting life is ([^.]*)\.", text):
        return amount(found[1], {"players": players})
    if found := re.search(
        r"Start with (\d+) life(?:, or with (\d+) if (\d+) or more)?[. ](?!if)", text
    ):
        return int(found[2] if found[3] and players >= int(found[3]) else found[1])
    sizes = re.findall(r"(\d+) life if (\d+)\S* play", text)
    return next(int(life) for life, fewest in reversed(sizes) if players >= int(fewest))


def attack(text, mine, theirs):
    """What a Quick costs its target, and what it costs the attacker. A Durdle is negative."""
    facts = {"mine": mine, "theirs": abs(theirs)}
    if theirs > 0:
        if whole := re.search(r"hey take ([^.]*), whichever number is higher", text):
            return amount(whole[1], facts), 0
        cases = re.findall(
            r"(?:a Quick whose|(?<!But )If their) number is ([^,]*), they take ([^.]*)\.", text
        )
        hits = [amount(n, facts) for how, n in cases if holds(f"their number is {how}", facts)]
        return sum(hits), 0
    if mine == -theirs:
        return 0, with_exception(text, r"the same number \(a match\), you take", "you take", facts)
    back = 0
    if "number, you also take" in text:
        back = with_exception(text, "number, you also take", "you also take", facts)
    elif near := re.search(
        r"(?:number and|If(?! your Quick)) ([^.]*), you also take ([^.]*)", text
    ):
        back = amount(near[2], facts) * holds(near[1], facts)
    return with_exception(text, "on a different number, they take", "they take", facts), back


def life_gained(text, facts):
    found = re.search(r"round's attacks, (?:you )?(gain|lose) ([^.]*)\.", text)
    if not found:
        return 0
    sign = 1 if found[1] == "gain" else -1
    if only := re.fullmatch(r"(.*?) ((?:if|in every round) .*)", found[2]):
        return sign * amount(only[1], facts) * holds(only[2], facts)
    return sign * with_exception(text, f"attacks, (?:you )?{found[1]}", found[1], facts)


def lives_after(text, rounds):
    """Each round has a (move, target) for each player. It stops once anyone is out."""
    start, quiet = starting_life(text, len(rounds[0])), 0
    lives = [start] * len(rounds[0])
    stall = re.search(r"If nobody is hurt (?:in a round|for (\d+) rounds in a row), everyone", text)
    for number, plays in enumerate(rounds, 1):
        seen = [dict.fromkeys(("attackers", "matched", "dealt", "taken"), 0) for _ in plays]
        for seat, (move, target) in enumerate(plays):
            if move > 0:
                out, back = attack(text, move, plays[target][0])
                seen[target]["attackers"] += 1
                seen[target]["matched"] += plays[target][0] == -move
                for by, to, damage in ((seat, target, out), (target, seat, back)):
                    seen[by]["dealt"] += damage
                    seen[to]["taken"] += damage
        hurt = any(facts["taken"] for facts in seen)
        for seat, ((move, _), facts) in enumerate(zip(plays, seen, strict=True)):
            lives[seat] -= facts["taken"]
            if lives[seat] > 0:
                facts |= {"mine": abs(move), "durdled": move < 0, "round": number}
                gain = life_gained(text, facts | {"life": lives[seat]})
                lives[seat], hurt = min(lives[seat] + gain, start), hurt or gain < 0
        quiet = 0 if hurt else quiet + 1
        if stall and quiet == int(stall[1] or 1):
            lives, quiet = [life - 1 for life in lives], 0
        if min(lives) <= 0:
            break
    return [max(life, 0) for life in lives], number


def penalty(text, facts):
    if growing := re.search(
        r"[Pp]ay (nothing|\d+)[^.]*?, (\d+) (?:the second|in round 2)[^.]*", text
    ):
        step = facts["round"] - 1 if "in round 2" in growing[0] else facts["catches"]
        first, most = amount(growing[1], facts), re.search(r"up to (\d+)", growing[0])
        return min(first + step * (int(growing[2]) - first), int(most[1]) if most else math.inf)
    if "first catch of the game is free" in text and not facts["catches"]:
        return 0
    text = text.replace("a penalty of ", "")
    opening = "(?:If you are caught, pay|Being caught costs)"
    return with_exception(text, opening, "(?:pay|it costs)", facts)


def turned_back(text, facts):
    if "After each of your turns" in text:
        return with_exception(text, "After each of your turns, turn back", "turn back", facts)
    found = re.search(r"At the end of ([^.]*), (?:they )?turn back ([^.]*)\.", text)
    found = found or re.search(r"\. ([^.]*), end your turn by turning back ([^.]*)\.", text)
    return amount(found[2].replace("they", "you"), facts) * holds(found[1], facts) if found else 0


def goal(text, round_):
    first = int(re.search(r"You need (?:all )?(\d+) cards? to win", text)[1])
    if step := re.search(r"From round (\d+) on, (\d+) are enough", text):
        return int(step[2]) if round_ >= int(step[1]) else first
    fall = re.search(
        r"round (\d+) that falls to (\d+), and then by (\d+) each round, but never below (\d+)",
        text,
    )
    start, to, by, least = map(int, fall.groups()) if fall else (math.inf, 0, 0, 0)
    return max(to - by * (round_ - start), least) if round_ >= start else first


def turn(text, facts, caught):
    """The cards that a turn ends with, and whether it wins."""
    cards = facts["held"] + facts["flips"]
    cards -= min(turned_back(text, facts), cards)
    if cards >= goal(text, facts["round"]):
        return cards, True
    times = caught if "pay the penalty twice" in text else min(caught, 1)
    return max(cards - times * penalty(text, facts), 0), False
