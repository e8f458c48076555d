"""Write songs.arff and songs.xml: generated data, in which no song is real.

It is made so that settings matter. A song has one of sixteen styles: it is high or low in each of
four features. A playlist takes styles that sound unlike each other, so no straight line parts its
songs from the rest. A combination of playlists is closer to one style, and so easier to part.
Larger labelsets therefore help, and so do trees that see several features at once.
"""

from pathlib import Path

import numpy as np

from mlcore.data.dataset import Dataset
from mlcore.data.saving import mulan_arff, mulan_xml

N_ROWS = 400
SEED = 2
NOISE = 0.3
FEATURES = ["tempo", "loudness", "bass", "vocals"]
# These measure nothing. Without them, a song's nearest neighbours would give every answer away.
IDLE = [f"noise {number}" for number in range(1, 29)]


def make_songs(n_rows: int = N_ROWS, seed: int = SEED) -> Dataset:
    random = np.random.default_rng(seed)
    style = random.integers(16, size=n_rows)
    fast, loud, deep, sung = ((style & bit) > 0 for bit in (8, 4, 2, 1))
    playlists = {
        "road trip": ~(fast ^ loud ^ sung),
        "dinner": loud != deep,
        "study": fast == loud,
        "workout": fast & (loud ^ deep ^ sung),
        "sing-along": sung & ~(fast ^ loud ^ deep),
    }
    sound = np.where([fast, loud, deep, sung], 1, -1).T + random.normal(0, NOISE, (n_rows, 4))
    X = np.round(50 + 12 * np.column_stack([sound, random.normal(size=(n_rows, len(IDLE)))]))
    Y = np.column_stack(list(playlists.values())).astype(np.int64)
    return Dataset("songs (generated)", X, Y, [*FEATURES, *IDLE], list(playlists))


if __name__ == "__main__":
    songs = make_songs()
    Path(__file__).with_name("songs.arff").write_bytes(mulan_arff(songs))
    Path(__file__).with_name("songs.xml").write_bytes(mulan_xml(songs))
