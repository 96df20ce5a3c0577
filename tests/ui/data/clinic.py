"""A simulated clinic's study: raw concentrations on three plates, a bad sample and a slip."""

import numpy as np
import pandas as pd

BAD, SLIP = "simulated-007", "simulated-020"
STUDY = """
[participants]
file = "people.csv"
diagnosis = "Diagnosis"
groups = ["CN", "MCI", "AD"]
covariates = ["Age", "Sex"]
describe = ["Plate"]
{participants}

[target]
file = "people.csv"
column = "APOE"

[[block]]
name = "CSF"
file = "csf.csv"
{csf}

[[block]]
name = "Plasma"
file = "plasma.csv"

[analysis]
method = "dgmm"
"""


class Clinic:
    def __init__(self, folder, n=120, seed=0):
        rng, self.folder = np.random.default_rng(seed), folder
        ids = [f"simulated-{i:03}" for i in range(n)]
        copies, plate = rng.binomial(2, 0.3, n), rng.integers(3, size=n)
        self.people = pd.DataFrame(
            {
                "ID": ids,
                "Diagnosis": np.array(["CN", "MCI", "AD"])[np.arange(n) % 3],
                "APOE": np.array(["E3E3", "E3E4", "E4E4"])[copies],
                "Age": rng.normal(72, 7, n).round(1),
                "Sex": rng.choice(["F", "M"], n),
                "Amyloid": rng.choice(["pos", "neg"], n, p=[0.6, 0.4]),
                "Plate": np.array(["P1", "P2", "P3"])[plate],
            }
        )
        logs = rng.normal(size=(n, 24)) * 0.6 + rng.normal(size=(3, 24))[plate] * 0.5
        logs[:, :3] += 0.6 * copies[:, None]
        logs[7] += 6
        logs[20, 4] += np.log(1000)
        self.csf = pd.DataFrame(100 * np.exp(logs), ids, [f"Analyte {j}" for j in range(24)])
        self.plasma = pd.DataFrame(
            rng.normal(50, 5, (n, 6)), ids, [f"Marker {j}" for j in range(6)]
        )

    def write(self, participants="", csf=""):
        self.people.to_csv(self.folder / "people.csv", index=False)
        for name in ("csf", "plasma"):
            getattr(self, name).round(2).to_csv(self.folder / f"{name}.csv", index_label="ID")
        file = self.folder / "study.toml"
        file.write_text(STUDY.format(participants=participants, csf=csf), encoding="utf-8")
        return file
