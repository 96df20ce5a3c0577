"""Made combat.npz, with neuroCombat 0.2.12 from PyPI. The data are simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
from neuroCombat import neuroCombat

rng = np.random.default_rng(0)
site = np.repeat([0, 1, 2], [30, 20, 10])
diagnosis = (rng.random(60) < 0.3 + 0.2 * site).astype(int)
age = rng.normal(70 + 2 * site, 6)
values = rng.normal(size=(60, 12)) * rng.uniform(0.5, 2, (3, 12))[site]
values += rng.normal(0, 1.5, (3, 12))[site] + 0.05 * age[:, None] + diagnosis[:, None]
frame = pd.DataFrame({"site": site, "diagnosis": diagnosis, "age": age})
np.savez(
    Path(__file__).with_name("combat.npz"),
    **frame,
    values=values,
    plain=neuroCombat(values.T, frame, "site", continuous_cols=["age"])["data"].T,
    protected=neuroCombat(values.T, frame, "site", ["diagnosis"], ["age"])["data"].T,
)
