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
