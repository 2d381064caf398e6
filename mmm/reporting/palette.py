"""Colours. The hues are Okabe and Ito's, which stay apart under every common kind of colour blindness."""

INK = "#1b2430"
MUTED = "#5c6775"
GREY = "#a9b2bd"
"""For what is compared against: today's plan, the spend share."""
PALE = "#dde2e8"
GRID = "#eaedf1"

BLUE = "#0072b2"
"""For the model's own figure."""
ORANGE = "#e69f00"
GREEN = "#009e73"
PINK = "#cc79a7"
SKY = "#56b4e9"
RED = "#d55e00"
YELLOW = "#e8d83a"
INDIGO = "#332288"

CATEGORIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INDIGO, YELLOW)
"""What series get, in order, unless they name a colour."""

PAPER = "#ffffff"
ON_DARK = {
    PAPER: "#14181e",
    INK: "#e6eaef",
    MUTED: "#a3adba",
    GREY: "#6f7a88",
    PALE: "#39424e",
    GRID: "#272e37",
    BLUE: "#3b9ae1",
    SKY: "#a5dcf7",
    GREEN: "#1fb98c",
    RED: "#f0782a",
    INDIGO: "#9585ea",
}
"""What stands in for a colour on a dark page. The others show on both."""


def themed(color: str) -> str:
    """The colour for a page's CSS, which follows the reader's theme."""
    return f"var(--c{color[1:]},{color})" if color in ON_DARK else color
