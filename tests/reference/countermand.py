"""Countermand's real table in plain Python, from the rules and docs/models.md.

It shares no code with the simulator. Cards are (x, y) pairs, and `owner` maps each to a seat.
"""

import math
from dataclasses import dataclass

CARD_WIDTH = 6.35


@dataclass
class Hand:
    name: str
    pace: float
    shoulder: tuple
    order: list  # the cards, nearest its shoulder at the seat first
    card: tuple | None = None
    touch: float = math.inf
    release: float = math.inf


class Table:
    def __init__(self, settings, noise=lambda seat: 1.0):
        self.settings, self.noise = settings, noise
        self.width, self.depth = settings["table.width"], settings["table.depth"]
        rows, across = settings["table.rows"], settings["cards"] // settings["table.rows"]
        self.cards = [
            ((column + 0.5) * self.width / across, (row + 0.5) * self.depth / rows)
            for row in range(rows)
            for column in range(across)
        ]
        w, d = self.width, self.depth
        self.seats = {  # each with the direction of the right hand
            "opposite": [((w / 2, 0), (1, 0)), ((w / 2, d), (-1, 0))],
            "beside": [((w / 4, 0), (1, 0)), ((3 * w / 4, 0), (1, 0))],
            "corner": [((w / 2, 0), (1, 0)), ((w, d / 2), (0, 1))],
        }[settings["table.seating"]]
        self.owner = {}

    def held(self, seat):
        return [card for card in self.cards if self.owner[card] == seat]

    def hands(self, seat):
        own = self.own(seat)
        (x, y), (right_x, right_y) = self.seats[seat]
        names = ["left", "right"] if own["handedness"] == "left" else ["right", "left"]
        together = (1 + 1 / own["weak_hand"]) / own["two_hands"] if own["hands"] == 2 else 1
        paces = [together, together * (1 if own["handedness"] == "both" else own["weak_hand"])]
        hands = []
        for name, pace in list(zip(names, paces, strict=True))[: own["hands"]]:
            way = 1 if name == "right" else -1
            aside = way * 39 / 2 * (own["hands"] == 2)
            shoulder = (x + aside * right_x, y + aside * right_y)
            order = sorted(self.cards, key=lambda c: self.nearness(c, [shoulder], seat, way))
            hands.append(Hand(name, pace, shoulder, order))
        return hands

    def nearness(self, card, shoulders, seat, way):
        rightward = sum(a * b for a, b in zip(card, self.seats[seat][1], strict=True))
        return round(min(math.dist(card, s) for s in shoulders), 6), round(-way * rightward, 6)

    def by_ease(self, seat):
        hands = self.hands(seat)
        way = 1 if hands[0].name == "right" else -1
        shoulders = [hand.shoulder for hand in hands]
        return sorted(self.cards, key=lambda card: self.nearness(card, shoulders, seat, way))

    def own(self, seat):
        prefix = f"p{seat + 1}."
        return {k.removeprefix(prefix): v for k, v in self.settings.items() if k.startswith(prefix)}

    def post(self, seat, card):
        """The distance from the card to the nearest edge, that place, and its right."""
        x, y = card
        edges = [((x, 0), (1, 0)), ((x, self.depth), (-1, 0))]
        edges += [((0, y), (0, -1)), ((self.width, y), (0, 1))]
        home = self.seats[seat][0]
        place, right = min(
            edges, key=lambda e: (round(math.dist(e[0], card), 6), math.dist(e[0], home))
        )
        return math.dist(place, card), place, right

    def turn(self, seat, stop, deadline=math.inf, quota=math.inf, forgot=False):
        """Plays one turn. Returns what was done, the penalty cards, and the winner if any."""
        rules, own, hands = self.settings, self.own(seat), self.hands(seat)
        pool = self.held(seat if forgot else 1 - seat)
        quota = min(quota, len(pool) - (rules["cards"] - rules["win_at"]))
        farthest, doubling = own["reach"] + own["lean"], own["distance_cost"]
        handling = own["flip_time"] - doubling * math.log2(1 + 20 / CARD_WIDTH)
        held_before = len(self.held(seat))

        def send(hand, start, now):
            def cost(card):
                beyond = max(math.dist(card, hand.shoulder) - own["reach"], 0)
                doublings = math.log2(1 + 2 * math.dist(start, card) / CARD_WIDTH)
                return doublings, own["lean_time"] * beyond / own["lean"]

            def effort(card):  # judged to a twelfth of a doubling
                doublings, lean = cost(card)
                return round(12 * doublings) + round(12 * lean / doubling)

            free = [c for c in hand.order if c in pool and math.dist(c, hand.shoulder) <= farthest]
            hand.card, hand.touch = min(free, key=effort, default=None), math.inf
            if hand.card:
                pool.remove(hand.card)
                (doublings, lean), pace = cost(hand.card), hand.pace * self.noise(seat)
                hand.touch = now + pace * (doubling * doublings + lean)
                hand.release = hand.touch + pace * handling

        done, tried, caught, now = [], 0, 0, own["delay"]
        for hand in hands:
            send(hand, hand.shoulder, now)
        while tried < quota and now < math.inf:
            hand = min(hands, key=lambda each: each.touch)
            if hand.card is None:
                goals = [c for c in self.by_ease(seat) if c in pool]
                goals = [c for c in goals if self.post(seat, c)[0] <= farthest]
                if own["mobility"] == "seated" or not goals or now >= min(stop, deadline):
                    break
                _, (x, y), (right_x, right_y) = self.post(seat, goals[0])
                done.append(("walks", goals[0], None, now))
                now += own["walk_time"]
                for index, each in enumerate(hands):
                    aside = index * 39 * (1 if each.name == "right" else -1)
                    each.shoulder = (x + aside * right_x, y + aside * right_y)
                    send(each, goals[0], now)
                continue
            if hand.touch >= min(stop, deadline):
                break
            tried, now = tried + 1, max(now, hand.release)
            lifted = hand.touch + own["grasp"] * (hand.release - hand.touch)
            what = "flips" if hand.release <= stop else "caught"
            if what == "caught" and rules["caught_when"] == "lifting" and stop <= lifted:
                what = "lets go"
            done.append((what, hand.card, hand.name, hand.touch))
            caught += what == "caught"
            if what == "flips" or (what == "caught" and rules["caught_card"] == "counts"):
                self.owner[hand.card] = 1 - self.owner[hand.card]
            if what == "flips":
                send(hand, hand.card, hand.release)
            else:
                hand.card, hand.touch = None, math.inf

        if len(self.held(seat)) >= rules["win_at"] and not (caught and rules["win"] == "clean"):
            return done, [], seat
        mine = [card for card in self.by_ease(seat) if self.owner[card] == seat]
        mine = mine[::-1] if rules["penalty_picker"] == "opponent" else mine
        paid = mine[: rules["penalty"] * (caught if rules["penalty_per"] == "hand" else caught > 0)]
        self.owner |= dict.fromkeys(paid, 1 - seat)
        gave = paid or len(self.held(seat)) < held_before
        return (
            done,
            paid,
            1 - seat if gave and len(self.held(1 - seat)) >= rules["win_at"] else None,
        )

    def listener_deadline(self, seat, nerve, rattle_from, judged_rattle):
        own = self.own(seat)
        handling = own["flip_time"] - own["distance_cost"] * math.log2(1 + 20 / CARD_WIDTH)
        return rattle_from + max(nerve * judged_rattle - handling * self.hands(seat)[0].pace, 0)


def play_listeners(rng, settings):
    """A whole game from a shuffled start, as laid. Returns the winner, turns and catches."""

    def factor(spread):
        variance = math.log(1 + spread**2)
        return rng.lognormvariate(-variance / 2, math.sqrt(variance))

    table = Table(settings, lambda seat: factor(settings["flip_spread"]))
    p1s = rng.sample(table.cards, settings["start"])
    table.owner = {card: int(card not in p1s) for card in table.cards}
    catches = 0
    for turn in range(settings["max_turns"]):
        seat, dud = turn % 2, rng.random() < settings["spin.duds"]
        stop = settings["spin.median"] * rng.lognormvariate(0, settings["spin.spread"])
        stop, deadline = rng.uniform(0, 2) if dud else stop, math.inf
        if not dud and rng.random() >= settings["spin.abrupt"]:
            judged = 2 * factor(settings["rattle_error"])
            deadline = table.listener_deadline(seat, 0.8, stop - 2, judged)
        done, _, winner = table.turn(seat, stop, deadline)
        catches += any(what == "caught" for what, *_ in done)
        if winner is not None:
            return winner, turn + 1, catches
    return None, settings["max_turns"], catches
