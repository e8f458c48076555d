"""Write feedback.csv: generated comments of hotel guests. No guest and no hotel is real.

A random fifth of the rows have their themes, as if someone had begun to tag them. As in real
comments, some themes are only hinted at, and some things are mentioned that are not the theme.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from mlcore.files import write_file

# For each theme: what guests speak of, and what they say about it.
THEMES = {
    "noise": (
        "the traffic|music from the bar|the lift|a party next door|building work|the plumbing",
        "kept us awake|went on until three|was far too loud|woke the baby|came through the walls",
    ),
    "cleanliness": (
        "the bathroom|the carpet|our bedding|the shower curtain|the fridge|the balcony",
        "was dirty|had stains|smelled of mould|was spotless|had not been wiped|was full of dust",
    ),
    "staff": (
        "the receptionist|the porter|the manager|our waiter|the team at the desk",
        "was rude|could not have been kinder|ignored us|went out of their way|never smiled",
    ),
    "food": (
        "breakfast|the buffet|dinner|the coffee|the soup|the vegetarian dish",
        "was cold|tasted wonderful|ran out early|was stale|had too much salt|was fresh and tasty",
    ),
    "price": (
        "the nightly rate|the final bill|the minibar|the resort fee|the upgrade",
        "was far too high|was good value|cost double what we were told|is not worth the money",
    ),
    "location": (
        "the old town|the station|the beach|the nearest shop|the museum",
        "is a short walk away|is miles off|is round the corner|can only be reached by taxi",
    ),
    "wifi": (
        "the wifi|the internet|the connection|the signal upstairs",
        "kept dropping|was too slow for calls|never worked|was fast enough to stream",
    ),
    "accessibility": (
        "the entrance|the way to the pool|the restaurant door",
        "has no ramp|is too narrow for a wheelchair|has steps that my father could not manage",
    ),
}
# How often each theme comes up, in the order above.
SHARES = {
    "City": [0.35, 0.2, 0.25, 0.15, 0.25, 0.2, 0.12, 0.03],
    "Coast": [0.1, 0.3, 0.25, 0.35, 0.15, 0.25, 0.1, 0.04],
    "Airport": [0.4, 0.15, 0.2, 0.15, 0.3, 0.08, 0.2, 0.02],
}
ASIDES = (
    "we stayed two nights|we came for a wedding|we left before breakfast|my firm paid the bill|"
    "we came straight from the station|a friend of the manager told us of it|it rained all week|"
    "I booked on the internet|this was our third visit"
)
VAGUE = "was not what we expected|could be better|was as the reviews say"


def feedback(n_rows: int, random: np.random.RandomState) -> pd.DataFrame:
    """With the themes of every row."""

    def one_of(choices: str) -> str:
        return random.choice(choices.split("|"))

    rows = []
    for number in range(1, n_rows + 1):
        hotel = random.choice(list(SHARES))
        themes: list[str] = []
        while not themes:
            themes = [t for t, p in zip(THEMES, SHARES[hotel], strict=True) if random.rand() < p]
        said = [one_of(ASIDES) for _ in range(random.randint(3))]
        # A tagger overlooks some remarks, and reads some themes between the lines.
        overlooked = [theme for theme in THEMES if random.rand() < 0.01]
        for theme in [themes[0], *(t for t in themes[1:] if random.rand() < 0.85), *overlooked]:
            things, remarks = THEMES[theme]
            if random.rand() < 0.1:
                things = "one thing|something"
            if random.rand() < 0.25:
                remarks = VAGUE
            said.append(f"{one_of(things)} {one_of(remarks)}")
        parts = dict.fromkeys(random.permutation(said))
        comment = " ".join(f"{part[0].upper()}{part[1:]}." for part in parts)
        rows.append([f"G{number:04}", hotel, comment, "; ".join(themes)])
    return pd.DataFrame(rows, columns=["id", "hotel", "comment", "themes"])


if __name__ == "__main__":
    random = np.random.RandomState(0)
    table = feedback(1500, random)
    table.loc[random.permutation(1500)[300:], "themes"] = ""
    content = table.to_csv(index=False, lineterminator="\n")
    write_file(Path(__file__).with_name("feedback.csv"), content.encode())
