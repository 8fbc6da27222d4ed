"""A picture that is laid out from the top down, in points, and is as tall as it comes to be."""

from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D
from PIL import Image

from balancelab.output.charts.lettering import BOLD_WIDER, legible, width, wrap
from balancelab.output.charts.style import INK, MUTED, RAMP, SIZE, SMALL

WIDTH = 432  # narrow, so that the text can still be read on a phone
LEFT, RIGHT = 10, WIDTH - 10
PIXELS_A_POINT = 2.5
LEADING = 1.25

_STROKE: dict[str, Any] = {"color": INK, "linewidth": 0.8, "zorder": 2}
_BOX: dict[str, Any] = {"facecolor": "none", "edgecolor": "none", "linewidth": 0.7, "zorder": -1}

Box = tuple[float, float, float, float]  # left, top, width, height


class Canvas:
    def __init__(self, title: str) -> None:
        self.y = 10.0  # where the next thing goes
        self._figure = Figure(dpi=72 * PIXELS_A_POINT)
        self._points = Affine2D()  # completed when the height is known
        self._axes: list[tuple[Axes, Box]] = []
        for line in wrap(title, (RIGHT - LEFT) / BOLD_WIDER, 11.5):
            self.text(LEFT, self.y + 7, line, 11.5, weight="bold")
            self.y += 15
        self.y += 4

    def text(self, x: float, y: float, text: str, size: float = SIZE, **style: Any) -> None:
        """One line, with the middle of its capitals at `y`."""
        baseline = y if "rotation" in style else y + 0.36 * size
        self._figure.text(x, baseline, legible(text), size=size, transform=self._points, **style)

    def lines(self, x: float, y: float, lines: Sequence[str], size: float, **style: Any) -> None:
        """Several lines, centred on `y`."""
        for index, line in enumerate(lines):
            self.text(x, y + (index - (len(lines) - 1) / 2) * size * LEADING, line, size, **style)

    def paragraph(self, text: str, size: float = SMALL, x: float = LEFT, **style: Any) -> None:
        room = 2 * min(x - LEFT, RIGHT - x) if style.get("ha") == "center" else RIGHT - x
        for line in wrap(text, room, size, most=5):
            self.text(x, self.y + size * 0.6, line, size, color=MUTED, **style)
            self.y += size * 1.35

    def stroke(self, xs: Sequence[float], ys: Sequence[float], **style: Any) -> None:
        style = _STROKE | style
        self._figure.add_artist(Line2D(xs, ys, transform=self._points, **style))

    def boxes(self, boxes: Iterable[Box], **style: Any) -> None:
        corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h in boxes]
        style = _BOX | style
        self._figure.add_artist(PolyCollection(corners, transform=self._points, **style))

    def key(self, entries: Iterable[tuple[str, dict[str, Any]]]) -> None:
        """Each name after its sample: a marker if the style names one, else a box."""
        x = float(LEFT)
        for name, style in entries:
            name = "".join(wrap(name, RIGHT - LEFT - 16, 9, most=1))
            if x + 15 + width(name, 9) > RIGHT:
                x, self.y = LEFT, self.y + 14
            if "marker" in style:
                self.stroke([x + 5], [self.y + 6], markersize=5, **style)
            else:
                self.boxes([(x, self.y + 1, 11, 10)], **style)
            self.text(x + 15, self.y + 6, name, 9)
            x += 27 + width(name, 9)
        self.y += 18

    def ramp(self, least: str, most: str, name: str) -> None:
        """The key to a shading."""
        x, steps = LEFT + width(least, 9) + 5, 30
        shades = [RAMP(step / (steps - 1)) for step in range(steps)]
        strips = [(x + 3 * step, self.y + 2, 3, 8) for step in range(steps)]
        self.boxes(strips, facecolor=shades, antialiased=False)
        self.text(LEFT, self.y + 6, least, 9)
        self.text(x + 3 * steps + 5, self.y + 6, most, 9)
        self.paragraph(name or " ", 9, x + 3 * steps + width(most, 9) + 17)
        self.y += 5

    def axes(self, left: float, right: float, height: float) -> Axes:
        axes = self._figure.add_axes((0, 0, 1, 1))
        self._axes.append((axes, (left, self.y, right - left, height)))
        self.y += height
        return axes

    def image(self) -> Image.Image:
        height = 2 * round(self.y / 2 + 4)
        self._figure.set_size_inches(WIDTH / 72, height / 72)
        self._points.scale(1, -1).translate(0, height).scale(PIXELS_A_POINT)
        for axes, (x, y, w, h) in self._axes:
            axes.set_position((x / WIDTH, 1 - (y + h) / height, w / WIDTH, h / height))
            # Fixed, since matplotlib would otherwise measure every tick to place them.
            axes.xaxis.set_label_coords(0, 0)
            axes.yaxis.set_label_coords(0, 0)
        pixels, size = FigureCanvasAgg(self._figure).print_to_buffer()
        return Image.frombuffer("RGBA", size, pixels).convert("RGB")
