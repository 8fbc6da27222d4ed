"""What a Quick & Durdle strategy may see, and the moves that it may return."""

from sim.durdle.kernels import targets
from sim.durdle.kernels.round import barred_choice
from sim.durdle.kernels.state import EVERYTHING, HIGH, LOW, NOBODY, NOTHING, STATE
from sim.jit.compiling import step
from sim.jit.script import View, ViewType, behind, expose, floats_at
from sim.jit.streams import draw


@step
def quick(number: int) -> int:
    """The move Quick `number`. Moves are plain numbers: above 0 for a Quick."""
    return number if number > 0 else 0


@step
def durdle(number: int) -> int:
    """The move Durdle `number`. Moves are plain numbers: below 0 for a Durdle."""
    return -number if number > 0 else 0


@step
def _seat(table: "Table", seat: int) -> int:
    if not 0 <= seat < behind(table).players:
        raise IndexError("there is no such seat (they count from 0, and -1 means nobody)")
    return seat


class Table(View):
    """Seats count from 0, and -1 means nobody. A move of 0 means none, or not yet known."""

    @property
    def me(self) -> int:
        """My seat."""
        return behind(self).me

    @property
    def players(self) -> int:
        """How many began the game."""
        return behind(self).players

    @property
    def alive(self) -> int:
        """How many are still in."""
        return behind(self).alive

    @property
    def round(self) -> int:
        """This round's number, from 1."""
        return behind(self).round

    @property
    def quiet_rounds(self) -> int:
        """Rounds in a row without damage."""
        return behind(self).quiet_rounds

    @property
    def moves(self) -> int:
        """How many moves the card has."""
        return behind(self).choices

    @property
    def quicks(self) -> int:
        """How many of those are Quicks."""
        return behind(self).quicks

    def printed(self, index: int) -> int:
        """The card's moves from index 0: the Quicks in rising order, then the Durdles."""
        state = behind(self)
        if not 0 <= index < state.choices:
            raise IndexError("the card has no move at that index")
        return state.moves[index]

    def allowed(self, move: int) -> bool:
        """Whether the move is on the card, and not barred by `no_repeat`."""
        state = behind(self)
        for index in range(state.choices):
            if state.moves[index] == move:
                return index != barred_choice(state.no_repeat, state.last_choice[state.me])
        return False

    def life(self, seat: int) -> int:
        """A player's life; 0 once they are out."""
        return max(behind(self).seat_life[_seat(self, seat)], 0)

    def starting_life(self, seat: int) -> int:
        """The life that a player began with, which healing cannot pass."""
        return behind(self).start_life[_seat(self, seat)]

    def last_move(self, seat: int) -> int:
        """What a player revealed in the last round that they played."""
        state = behind(self)
        choice = state.last_choice[_seat(self, seat)]
        return 0 if choice == NOBODY else state.moves[choice]

    def last_index(self, seat: int) -> int:
        """The same move as an index for `printed`; -1 in the first round."""
        return behind(self).last_choice[_seat(self, seat)]

    def last_target(self, seat: int) -> int:
        """Whom that move attacked."""
        return behind(self).last_target[_seat(self, seat)]

    def attackers(self, seat: int) -> int:
        """How many attacked a player last round."""
        return behind(self).attackers[_seat(self, seat)]

    def last_attacker(self, seat: int) -> int:
        """Who attacked a player most recently, in any round; one at random if several did."""
        return targets.latest_attacker(behind(self), _seat(self, seat))

    def damage_taken(self, seat: int) -> int:
        """The life that a player lost last round, before any was healed."""
        return behind(self).damage_taken[_seat(self, seat)]

    def healed(self, seat: int) -> int:
        """The life that `heal` gave a player last round; below 0 if it took some."""
        return behind(self).healed[_seat(self, seat)]

    def side(self, seat: int) -> int:
        """In `target`, unless targeting is blind: 1 for a Quick and -1 for a Durdle."""
        state = behind(self)
        if state.seat_life[_seat(self, seat)] <= 0 or state.revealed == NOTHING:
            return 0
        return 1 if state.choice[state.place[seat]] < state.quicks else -1

    def move(self, seat: int) -> int:
        """In `target`, if targeting is open: a player's move in this round."""
        state = behind(self)
        if state.seat_life[_seat(self, seat)] <= 0 or state.revealed != EVERYTHING:
            return 0
        return state.moves[state.choice[state.place[seat]]]

    def opponent(self, index: int) -> int:
        """The living opponents from index 0, going round the table from me."""
        state = behind(self)
        if not 0 <= index < state.alive - 1:
            raise IndexError("there are not so many living opponents")
        place = state.my_place + 1 + index
        return state.seat[place - state.alive if place >= state.alive else place]

    def anyone(self) -> int:
        """A living opponent at random."""
        state = behind(self)
        return state.seat[targets.anyone(state.alive, state.my_place, draw(state.luck)[0])]

    def weakest(self) -> int:
        """A living opponent with the least life."""
        state = behind(self)
        return state.seat[targets.extreme(state, LOW, state.my_place, draw(state.luck)[0])]

    def strongest(self) -> int:
        """A living opponent with the most life."""
        state = behind(self)
        return state.seat[targets.extreme(state, HIGH, state.my_place, draw(state.luck)[0])]

    def book(self, index: int) -> float:
        """An entry of the table of numbers that the strategy's `book` method made."""
        state = behind(self)
        if not 0 <= index < state.book_size[state.me]:
            raise IndexError("the book has no entry at that index")
        return floats_at(state.book_at[state.me])[index]


class TableType(ViewType):
    pass


expose(Table, TableType)
TABLE = TableType("Table", STATE)
