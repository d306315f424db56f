"""What a chart is drawn from. It lies in a box of WIDTH by HEIGHT, whose origin is at the top left."""

from msgspec import Struct

WIDTH = 300
HEIGHT = 100


class Tick(Struct):
    at: float
    label: str


class Mark(Struct):
    x: float
    y: float
    label: str


class Chart(Struct):
    caption: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    line: str = ""  # an SVG path
    dots: list[Mark] = []
    bars: list[Mark] = []
