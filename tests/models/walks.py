"""Generated files of made-up walks, with every kind of column that a user may bring."""

import numpy as np
import pandas as pd

LABELS = ["steep", "muddy", "views", "busy", "shade", "lake"]
FEATURES = ["km", "climb", "rain", "ground", "dogs"]


def walks(n_rows=60, seed=0):
    """An identifier, numbers with gaps, three categories, yes/no, and then the labels."""
    random = np.random.RandomState(seed)
    km, climb, rain = random.rand(3, n_rows)
    ground, dogs = random.randint(3, size=n_rows), random.randint(2, size=n_rows)
    causes = np.column_stack([climb, rain, km * climb * 2, dogs, ground == 1, 1 - km])
    Y = causes + 0.3 * random.randn(n_rows, 6) > 0.5
    columns = {
        "id": [f"{100 * seed + row:05d}" for row in range(n_rows)],
        "km": (20 * km).round(2),
        "climb": (900 * climb).round(),
        "rain": np.where(np.arange(n_rows) % 9 == 4, np.nan, (30 * rain).round(1)),
        "ground": np.array(["rock", "forest", "sand"])[ground],
        "dogs": np.array(["no", "yes"])[dogs],
    }
    return pd.DataFrame(columns | dict(zip(LABELS, Y.T.astype(int), strict=True)))


def written(frame, path):
    frame.to_csv(path, index=False, lineterminator="\n")
    return path


def word_counts(path, n_rows=60, n_words=320, seed=0):
    """A sparse MEKA file, wide enough that stage 1 of MLL-BCT reduces it."""
    random = np.random.RandomState(seed)
    X = random.rand(n_rows, n_words) < np.where(np.arange(n_words) < 6, 0.4, 0.06)
    Y = X[:, :3] ^ (random.rand(n_rows, 3) < 0.1)
    lines = ["@relation 'generated words: -C 3'"]
    lines += [f"@attribute topic{label} {{0,1}}" for label in range(3)]
    lines += [f"@attribute w{word} numeric" for word in range(n_words)]
    lines += ["@data"]
    lines += ["{" + ",".join(f"{at} 1" for at in row.nonzero()[0]) + "}" for row in np.c_[Y, X]]
    path.write_text("\n".join([*lines, ""]))
    return path


def quick(method):
    """A setting that keeps a method's fit short and its file small."""
    few = {"n_trees": 3, "n_chains": 2}
    return {name: value for name, value in few.items() if name in method.defaults(2)}
