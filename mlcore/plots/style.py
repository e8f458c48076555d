"""One visual language for every chart.

Draw in grey. Blue is what to look at: the chosen, the best, a right answer. Orange is an error or a
loss. A word, shape or pattern always says the same as the colour.

Where series must be told apart, ``PALETTE`` has Okabe and Ito's colours, which suit colour-blind
readers and show on white and on black. Beyond them, and in print, the marker or dash does it.
"""

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#A6A12B", "#888888")
TEXT_SIZE = 15
# The CSS variables of pages and drawings, light and dark. Text is in ink, muted, accent or wrong.
THEME = {
    "paper": ("#FFFFFF", "#12151B"),
    "panel": ("#F3F5F7", "#1D222B"),
    "line": ("#D5DAE0", "#39414D"),
    "grey": ("#868E99", "#79828F"),
    "muted": ("#525B67", "#AEB6C2"),
    "ink": ("#1A1F27", "#EDEFF3"),
    "accent": ("#0B62A4", "#74B9F0"),
    "accent-soft": ("#DCECF8", "#1B3750"),
    "wrong": ("#A84300", "#FFA866"),
    "wrong-soft": ("#FCE6D4", "#4A2C16"),
}
