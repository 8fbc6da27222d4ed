"""Countermand in plain Python, from the rules and docs/models.md.

It shares no code with the simulator. Cards are (x, y) pairs, and `owner` maps each to a seat.
"""

import math
import re
from dataclasses import dataclass, field, replace
from fractions import Fraction

CARD_SIZES = {"poker": (6.35, 8.89), "bridge": (5.72, 8.89), "mini": (4.4, 6.3)}


def worked_out(rule, **names):
    """A number, or a formula read as Python."""
    text = re.sub(r"(?<![<>=])=(?!=)", "==", str(rule)).replace("if(", "either(")
    known = {name: Fraction(value) for name, value in names.items()}
    known["either"] = lambda test, then, otherwise: then if test else otherwise
    return max(math.floor(eval(text, known)), 0)


@dataclass
class Played:
    """One turn. Each thing `done` is (what, card or where to, hand, when)."""

    goal: int
    done: list = field(default_factory=list)
    given_back: list = field(default_factory=list)
    paid: list = field(default_factory=list)
    stand: tuple | None = None
    winner: int | None = None
    unwarned_catch: bool = False
    unwarned_cards: int = 0


@dataclass
class Stopping:
    quota: float = math.inf
    deadline: float = math.inf
    deadlines: list | None = None  # by the stake
    nerve: float | None = None
    dares: int = -1
    overshoots: bool = False  # a clean win


class Game:
    """The rules, whatever the table. Subclasses flip the cards, and rank them for handing over."""

    def __init__(self, settings):
        self.settings, self.number, self.catches = settings, 0, [0, 0]
        self.owner, self.goals = {}, []
        self.people = [
            {k.removeprefix(seat): v for k, v in settings.items() if k.startswith(seat)}
            for seat in ("p1.", "p2.")
        ]

    def held(self, seat):
        return [card for card, owner in self.owner.items() if owner == seat]

    def rule(self, key, seat, held, flips=0, warned=None, dud=False):
        """Before the coin stops, players expect a warning if the table has any."""
        turn, cards = self.number, self.settings["cards"]
        names = {"turn": turn, "round": (turn + 1) // 2, "cards": cards, "held": held}
        names["warned"] = self.settings["table.model"] == "real" if warned is None else warned
        return worked_out(
            self.settings[key], **names, flips=flips, caught_before=self.catches[seat], dud=dud
        )

    def turn(self, seat, stop, stopping, rattle=None, forgot=False, dud=False):
        """`rattle` is when it began, and how long the mover judges that it will last."""
        rules, held = self.settings, len(self.held(seat))
        self.number += 1
        goal = min(self.rule("win_at", seat, held), rules["cards"])
        self.goals.append(goal)
        played, clean = Played(goal), rules["win"] == "clean"
        if held >= goal and (not clean or self.number < 3 or goal < self.goals[-3]):
            played.winner = seat
            return played

        believed = rules["cards"] - held if forgot else held
        if believed < rules["cards"] and self.rule("penalty", seat, believed) <= stopping.dares:
            stopping = Stopping(overshoots=stopping.overshoots)
        if stopping.deadlines and believed < rules["cards"]:
            flips = min(rules["cards"] // 6, rules["cards"] - believed - 1)
            stake = min(self.rule("penalty", seat, believed, flips, warned=False), rules["cards"])
            stopping = replace(stopping, deadline=stopping.deadlines[stake])
        tries = range(rules["cards"] - believed + 1)
        enough = (
            n for n in tries if believed + n - self.rule("give_back", seat, believed, n) >= goal
        )
        most = tries[-1] if clean and stopping.overshoots else next(enough, tries[-1])
        self.flip(played, seat, stop, min(most, stopping.quota), stopping, rattle, forgot)

        turning = ("flips", "caught") if rules["caught_card"] == "counts" else ("flips",)
        turned = [card for what, card, *_ in played.done if what in turning]
        caught = sum(what == "caught" for what, *_ in played.done)
        self.owner |= dict.fromkeys(turned, 1 - seat if forgot else seat)
        warned = rattle is not None and rattle[0] < stop
        facts = (seat, held, len(turned), warned, dud)
        played.given_back = self.hand_over(seat, self.rule("give_back", *facts))
        if not warned:
            usual = self.rule("give_back", seat, held, len(turned))
            played.unwarned_cards = max(len(played.given_back) - usual, 0)
            played.unwarned_catch = caught > 0
        if len(self.held(seat)) >= goal and not (caught and clean):
            played.winner = seat
            return played
        if caught:
            times = caught if rules["penalty_per"] == "hand" else 1
            played.paid = self.hand_over(seat, times * self.rule("penalty", *facts))
            played.unwarned_cards += 0 if warned else len(played.paid)
            self.catches[seat] += 1
        gave = played.given_back or played.paid or (forgot and turned)
        if gave and len(self.held(1 - seat)) >= goal:
            played.winner = 1 - seat
        return played

    def hand_over(self, seat, count):
        cards = self.first_to_go(seat)[:count]
        self.owner |= dict.fromkeys(cards, 1 - seat)
        return cards


class EvenTable(Game):
    def first_to_go(self, seat):
        return self.held(seat)

    def flip(self, played, seat, stop, tries, stopping, rattle, forgot):
        each = self.people[seat]["flip_time"]
        for count, card in enumerate(self.held(1 - seat)[:tries]):
            if count * each < min(stop, stopping.deadline) - 1e-9:
                what = "flips" if (count + 1) * each <= stop + 1e-9 else "caught"
                played.done.append((what, card, None, count * each))


@dataclass
class Hand:
    name: str
    pace: float
    shoulder: tuple
    own_side: tuple  # the direction
    card: tuple | None = None
    touch: float = math.inf
    release: float = math.inf


def nearness(thing, places, own_side):
    """Nearest first; of two as near, the one more to the arm's own side."""
    along = thing[0] * own_side[0] + thing[1] * own_side[1]
    return round(min(math.dist(thing, place) for place in places), 6), round(-along, 3)


class RealTable(Game):
    """A spot is a place at the edge, with the direction of the right hand there."""

    def __init__(self, settings, rows, noise=lambda seat: 1.0):
        super().__init__(settings)
        self.noise, self.card_width = noise, CARD_SIZES[settings["table.card"]][0]
        self.cards = self.lay_cards(rows)
        self.seats, self.stands = self.mark_spots()
        self.first_hands = []  # as the turn began
        # For a test to fill, from the turn that it compares: what the rules leave to chance.
        self.random_picks, self.hand_in_a_tie = [], {}
        for person in self.people:
            person["slowness"] = 1

    def lay_cards(self, rows):
        width, depth = self.settings["table.width"], self.settings["table.depth"]
        gap, cards = self.settings["table.gap"], []
        for row, count in enumerate(rows):
            pitch = width / count if gap is None else self.card_width + gap
            y = (row + 0.5) * depth / len(rows)
            cards += [(width / 2 + (n - (count - 1) / 2) * pitch, y) for n in range(count)]
        return cards

    def mark_spots(self):
        rules = self.settings
        w, d = rules["table.width"], rules["table.depth"]
        across, back = rules["furniture.width"] / 2, rules["furniture.depth"] / 2

        def on_rim(angle):
            place = (w / 2 + across * math.sin(angle), d / 2 - across * math.cos(angle))
            return place, (math.cos(angle), math.sin(angle))

        def on_side(side, share):
            return [
                ((share * w, d / 2 - back), (1, 0)),
                ((w / 2 + across, share * d), (0, 1)),
                ((share * w, d / 2 + back), (-1, 0)),
                ((w / 2 - across, share * d), (0, -1)),
            ][side]

        if rules["furniture.shape"] == "round":
            aside = math.asin(w / 4 / across)
            angles = {
                "opposite": (0, math.pi),
                "beside": (-aside, aside),
                "corner": (0, math.pi / 2),
            }
            seats = [on_rim(angle) for angle in angles[rules["table.seating"]]]
            return seats, [on_rim(n * math.pi / 16) for n in range(32)]
        seats = {
            "opposite": [on_side(0, 0.5), on_side(2, 0.5)],
            "beside": [on_side(0, 0.25), on_side(0, 0.75)],
            "corner": [on_side(0, 0.5), on_side(1, 0.5)],
        }[rules["table.seating"]]
        counts = enumerate((11, 5, 11, 5))
        return seats, [
            on_side(side, (n + 0.5) / count) for side, count in counts for n in range(count)
        ]

    def hands(self, seat, spot, count):
        own, ((x, y), (right_x, right_y)) = self.people[seat], spot
        names = ["left", "right"] if own["handedness"] == "left" else ["right", "left"]
        together = (1 + 1 / own["weak_hand"]) / own["two_hands"] if count == 2 else 1
        paces = [together, together * (1 if own["handedness"] == "both" else own["weak_hand"])]
        hands = []
        for name, pace in list(zip(names, paces, strict=True))[:count]:
            way = 1 if name == "right" else -1
            aside = way * self.settings["people.shoulders"] / 2 if count == 2 else 0
            shoulder = (x + aside * right_x, y + aside * right_y)
            hands.append(
                Hand(name, pace * own["slowness"], shoulder, (way * right_x, way * right_y))
            )
        return hands

    def doublings(self, distance):
        return math.log2(1 + 2 * distance / self.card_width)

    def per_doubling(self, seat):
        own = self.people[seat]
        return min(own["distance_cost"], own["flip_time"] / 2 / self.doublings(10))

    def lean(self, seat, distance):
        """Seconds, or None past leaning."""
        own = self.people[seat]
        if distance > own["reach"] + own["lean"] + 1e-4:
            return None
        return own["lean_time"] * max(distance - own["reach"], 0) / own["lean"]

    def effort(self, seat, moved, lean):
        """In twelfths of a doubling."""
        return round(12 * self.doublings(moved)) + min(
            round(12 * lean / self.per_doubling(seat)), 130
        )

    def best_stand(self, seat, cards, count):
        """That stand, or None if none reaches any of the cards; and the one nearest the seat."""

        def total(stand):
            hands = self.hands(seat, stand, count)
            away = [min(math.dist(card, hand.shoulder) for hand in hands) for card in cards]
            return sum(
                315 if self.lean(seat, d) is None else self.effort(seat, d, self.lean(seat, d))
                for d in away
            )

        own_side = self.hands(seat, self.seats[seat], 1)[0].own_side
        stands = sorted(self.stands, key=lambda s: nearness(s[0], [self.seats[seat][0]], own_side))
        best = min(stands, key=total)
        return best if total(best) < 315 * len(cards) else None, stands[0]

    def left_for_after_a_walk(self, seat, hands, pool):
        own, count = self.people[seat], len(hands)
        away = {card: min(math.dist(card, hand.shoulder) for hand in hands) for card in pool}
        in_range = [card for card in pool if self.lean(seat, away[card]) is not None]
        each = own["flip_time"] * own["slowness"] / (own["two_hands"] if count == 2 else 1)
        needed = own["delay"] + len(in_range) * each + own["walk_time"]
        if len(in_range) == len(pool) or needed > own["long_spin"]:
            return ()
        awkward = [card for card in pool if away[card] > own["reach"]]
        stand, _ = self.best_stand(seat, awkward, count)
        if stand is None:
            return ()
        there = [hand.shoulder for hand in self.hands(seat, stand, count)]
        return tuple(c for c in awkward if min(math.dist(c, s) for s in there) < away[c] - 1e-6)

    def first_to_go(self, seat):
        if self.settings["penalty_picker"] == "random":
            return [card for card in self.random_picks if self.owner[card] == seat]
        shoulders, own_side = (
            [hand.shoulder for hand in self.first_hands],
            self.first_hands[0].own_side,
        )
        cards = sorted(self.held(seat), key=lambda card: nearness(card, shoulders, own_side))
        return cards[::-1] if self.settings["penalty_picker"] == "opponent" else cards

    def flip(self, played, seat, stop, tries, stopping, rattle, forgot):
        rules, own = self.settings, self.people[seat]
        pool, walks = self.held(seat if forgot else 1 - seat), own["mobility"] == "walks"
        count = min(own["hands"], max(self.rule("turn_hands", seat, len(self.held(seat))), 1))
        spot = self.seats[seat]
        if walks and rules["stance"] == "free":
            best, nearest = self.best_stand(seat, pool, count)
            spot = best or nearest
            played.stand = spot[0]
        hands = self.first_hands = self.hands(seat, spot, count)
        later = self.left_for_after_a_walk(seat, hands, pool) if walks and not played.stand else ()
        handling = own["flip_time"] - self.per_doubling(seat) * self.doublings(10)
        too_late = min(stop, stopping.deadline)
        if rattle and stopping.nerve is not None:
            spare = stopping.nerve * rattle[1] - handling * hands[0].pace
            too_late = min(too_late, rattle[0] + max(spare, 0))

        def send(hand, start, now):
            leans = {
                c: self.lean(seat, math.dist(c, hand.shoulder)) for c in pool if c not in later
            }
            hand.touch = math.inf
            hand.card = min(
                (card for card, lean in leans.items() if lean is not None),
                key=lambda c: (
                    self.effort(seat, math.dist(start, c), leans[c]),
                    nearness(c, [hand.shoulder], hand.own_side),
                ),
                default=None,
            )
            if hand.card:
                found, pace = (
                    now + own["search_time"] * 2 / (len(pool) + 1),
                    hand.pace * self.noise(seat),
                )
                move = self.per_doubling(seat) * self.doublings(math.dist(start, hand.card))
                hand.touch = found + pace * (move + leans[hand.card])
                hand.release = hand.touch + pace * handling
                pool.remove(hand.card)

        tried, now = 0, own["delay"]
        for hand in hands:
            send(hand, hand.shoulder, now)
        while tried < tries:
            favoured = self.hand_in_a_tie.get(len(played.done))
            hand = min(hands, key=lambda each: each.touch - 1e-6 * (each.name == favoured))
            if hand.card is None:
                stand = self.best_stand(seat, pool, count)[0] if walks and now < too_late else None
                if stand is None:
                    break
                played.done.append(("walks", stand[0], None, now))
                now, later, hands = now + own["walk_time"], (), self.hands(seat, stand, count)
                for each in hands:
                    send(each, each.shoulder, now)
                continue
            if hand.touch >= too_late:
                break
            tried, now = tried + 1, max(now, hand.release)
            lifted = hand.touch + own["grasp"] * (hand.release - hand.touch)
            what = "flips" if hand.release <= stop else "caught"
            if what == "caught" and rules["caught_when"] == "lifting" and stop <= lifted:
                what = "lets go"
            played.done.append((what, hand.card, hand.name, hand.touch))
            if what == "flips":
                send(hand, hand.card, hand.release)
            else:
                hand.card, hand.touch = None, math.inf


def play_listeners(rng, settings):
    """A whole game from a shuffled start, as laid. Returns the winner, turns and catches."""

    def factor(spread):
        variance = math.log(1 + spread**2)
        return rng.lognormvariate(-variance / 2, math.sqrt(variance))

    rows = [settings["cards"] // settings["table.rows"]] * settings["table.rows"]
    table = RealTable(settings, rows, lambda seat: factor(settings["flip_spread"]))
    for person in table.people:
        person["slowness"] = rng.lognormvariate(0, settings["form"])
        person["long_spin"] = settings["spin.median"] * math.exp(0.6745 * settings["spin.spread"])
    p1s = rng.sample(table.cards, settings["start"])
    table.owner = {card: int(card not in p1s) for card in table.cards}
    for turn in range(settings["max_turns"]):
        dud, rattle = rng.random() < settings["spin.duds"], None
        stop = settings["spin.median"] * rng.lognormvariate(0, settings["spin.spread"])
        if dud:
            stop = rng.uniform(0, 2)
        elif rng.random() >= settings["spin.abrupt"]:
            rattle = (stop - 2, 2 * factor(settings["rattle_error"]))
        played = table.turn(turn % 2, stop, Stopping(nerve=0.8), rattle, dud=dud)
        if played.winner is not None:
            caught_last = played.winner == turn % 2 and any(d[0] == "caught" for d in played.done)
            return played.winner, turn + 1, sum(table.catches) + caught_last
    return None, settings["max_turns"], sum(table.catches)
