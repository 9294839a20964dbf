"""The look that all figures share."""

from typing import Any

# Okabe and Ito's colours, which readers with a colour deficiency can tell apart, and three more.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
COLOURS += ["#882255", "#999933", "#332288"]
STYLE: Any = {"font.size": 9, "axes.titlesize": 9, "text.parse_math": False}
