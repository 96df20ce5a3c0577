"""A simulated cohort of the DSCCA paper's size, in which the truth is known.

Two hidden processes each move some brain measures and some proteins. One follows the diagnosis.
The other is stronger and has nothing to do with it, so a method that ignores diagnosis finds that
one. Every measure also depends on four covariates, and volumes on head size.

The proteins have real genes' names, so that pathways can be shown: complement for the first
process, and chemokines for the second. That is made up too, and says nothing about those proteins.
"""

import re
from typing import Any

import numpy as np

from dgapp.atlases.atlas import label_table
from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIMULATED_PREFIX
from dgapp.core.resources import RESOURCES

GROUPS = {"HC": 67, "MCI": 67, "AD": 42}
_NOT_MEASURED = re.compile("unknown|vessel|choroid|hypointensities|Cerebral-White|CSF|Optic|4th")


def _both_sides(*patterns: str) -> tuple[str, ...]:
    return tuple(p.format(*side) for p in patterns for side in (("lh", "Left"), ("rh", "Right")))


def _analytes(fluid: str, first: int, last: int) -> tuple[str, ...]:
    lines = (RESOURCES / "examples" / "simulated-panel.csv").read_text(encoding="utf-8").split()
    return tuple(line.split(",")[1] for line in lines if line.startswith(fluid))[first - 1 : last]


DISEASE_BRAIN = _both_sides(
    "{0}_entorhinal_thickness",
    "{0}_middletemporal_thickness",
    "{0}_inferiortemporal_thickness",
    "{1}-Hippocampus",
    "{1}-Amygdala",
)
DISEASE_PROTEINS = _analytes("CSF", 1, 6) + _analytes("Plasma", 1, 6)
UNRELATED_BRAIN = _both_sides(
    "{0}_precentral_thickness",
    "{0}_postcentral_thickness",
    "{0}_cuneus_thickness",
    "{0}_pericalcarine_thickness",
    "{1}-Putamen",
    "{1}-Caudate",
)
UNRELATED_PROTEINS = _analytes("CSF", 21, 28) + _analytes("Plasma", 21, 32)
DISEASE_LINK = DISEASE_BRAIN + DISEASE_PROTEINS
UNRELATED_LINK = UNRELATED_BRAIN + UNRELATED_PROTEINS
PANEL = _analytes("CSF", 1, 83) + _analytes("Plasma", 1, 146)
PLANTED = {"disease link": DISEASE_LINK, "unrelated link": UNRELATED_LINK}


def simulate(seed: int, links: bool, age_with_diagnosis: float) -> dict[str, dict[str, Any]]:
    """Return each table's columns. Without `links`, the measures depend on the covariates alone."""
    rng = np.random.default_rng(seed)
    n = sum(GROUPS.values())
    group = rng.permutation(np.repeat(np.arange(len(GROUPS)), list(GROUPS.values())))
    stage = (group - group.mean()) / group.std()
    ageing = age_with_diagnosis * stage + np.sqrt(1 - age_with_diagnosis**2) * rng.normal(size=n)
    age, education = (75 + 7 * ageing).round(1), np.clip(rng.normal(15.6, 3, n).round(), 6, 20)
    male, left_handed = rng.random(n) < 0.6, rng.random(n) < 0.08
    head = 0.6 * (2 * male - 1) + 0.8 * rng.normal(size=n)
    covariates = np.column_stack([ageing, 2 * male - 1, (education - 15.6) / 3, left_handed])
    disease, unrelated = 0.75 * stage + 0.66 * rng.normal(size=n), rng.normal(size=n)

    def measures(names: tuple[str, ...], direction: int, shared: float) -> dict[str, Floats]:
        """Return a block in units of its noise, of which the share `shared` is common."""
        values = np.sqrt(shared) * rng.normal(size=(n, 1))
        values = values + np.sqrt(1 - shared) * rng.normal(size=(n, len(names)))
        values += covariates @ rng.normal(
            [[0.3 * direction], [0.0], [0.0], [0.0]], 0.15, (4, len(names))
        )
        if links:
            values += np.outer(disease, 0.8 * direction * np.isin(names, DISEASE_LINK))
            values += np.outer(unrelated, 1.0 * np.isin(names, UNRELATED_LINK))
        return dict(zip(names, values.T, strict=True))

    # Typical values: thickness in mm, and a volume somewhat under the template's.
    typical = {}
    for row in label_table("dk_aseg_labels.csv"):
        name = row["name"]
        if _NOT_MEASURED.search(name):
            continue
        if name.startswith("ctx-"):
            typical[f"{name[4:].replace('-', '_')}_thickness"] = 2.5
        else:
            typical[name] = 0.7 * float(row["n_voxels"])
    brain = measures(tuple(typical), direction=-1, shared=0.3)
    for name, values in brain.items():
        thickness = name.endswith("_thickness")
        brain[name] = typical[name] * np.exp(
            0.06 * values if thickness else 0.1 * values + 0.07 * head
        )
    people = {
        "id": [f"{SIMULATED_PREFIX}{number:03}" for number in range(1, n + 1)],
        "diagnosis": np.array(list(GROUPS))[group].tolist(),
        "age": age,
        "sex": np.where(male, "M", "F").tolist(),
        "education": education,
        "handedness": np.where(left_handed, "L", "R").tolist(),
        "ICV": (1.53e6 + 1.5e5 * head).round(),
    }
    csf = measures(_analytes("CSF", 1, 83), direction=1, shared=0.25)
    plasma = measures(_analytes("Plasma", 1, 146), direction=1, shared=0.15)
    return {"participants": people} | {
        block: {"id": people["id"]} | {name: values.round(4) for name, values in columns.items()}
        for block, columns in (("MRI", brain), ("CSF", csf), ("Plasma", plasma))
    }
