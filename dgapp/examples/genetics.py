"""A simulated cohort of the DGMM paper's size, in which the truth is known.

    gene ──> intermediate regions ──> diagnosis <── disease-only regions
      └────> gene-only regions

Each region has a trait of its own, which all three modalities measure. The gene moves the traits of
the gene-only regions a little more than those of the intermediate ones, so a method that ignores
diagnosis is drawn to them. Every measure also depends on age, sex and education, and has noise that
it shares with its whole block, its neighbours and its mirror image.
"""

from typing import Any

import numpy as np

from dgapp.atlases.atlas import label_table
from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIMULATED_PREFIX

GROUPS = {"CN": 211, "SMC": 82, "EMCI": 273, "LMCI": 187, "AD": 160}
PEOPLE = sum(GROUPS.values())
IDS = [f"{SIMULATED_PREFIX}{number:04}" for number in range(1, PEOPLE + 1)]
INTERMEDIATE = (
    "Hippocampus_L",
    "Hippocampus_R",
    "Amygdala_L",
    "ParaHippocampal_L",
    "Precuneus_R",
    "Cingulum_Post_L",
)
GENE_ONLY = (
    "Calcarine_L",
    "Occipital_Sup_R",
    "Putamen_R",
    "Precentral_L",
    "Rectus_R",
    "Supp_Motor_Area_R",
)
DISEASE_ONLY = (
    "Temporal_Mid_L",
    "Temporal_Inf_R",
    "Angular_L",
    "Parietal_Inf_R",
    "Frontal_Mid_L",
    "Insula_R",
)
PLANTED = {"intermediate": INTERMEDIATE, "gene only": GENE_ONLY, "disease only": DISEASE_ONLY}
# Typical value, spread, and the direction in which disease moves it.
MODALITIES = {"VBM": (0.50, 0.05, -1), "FDG": (1.20, 0.11, -1), "AV45": (1.25, 0.16, 1)}
E2_E3_E4_FREQUENCIES = (0.05, 0.68, 0.27)


def simulate(seed: int) -> dict[str, dict[str, Any]]:
    """Return each table's columns, by their names."""
    rng = np.random.default_rng(seed)
    alleles = np.sort(rng.choice([2, 3, 4], size=(PEOPLE, 2), p=E2_E3_E4_FREQUENCIES))
    tables = people_and_scans(rng, z_scores((alleles == 4).sum(axis=1).astype(float)))
    apoe = [f"E{one}E{other}" for one, other in alleles]
    genotypes = {"id": IDS, "APOE": apoe, "null_snp": rng.binomial(2, 0.3, PEOPLE)}
    return tables | {"genotypes": genotypes}


def people_and_scans(rng: np.random.Generator, gene: Floats) -> dict[str, dict[str, Any]]:
    """Return the tables of people who have this genetic risk, in standard deviations."""
    n, rows = PEOPLE, [row for row in label_table("aal116_labels.csv") if row["in_aal90"] == "1"]
    regions = [row["name"] for row in rows]
    age = np.clip(rng.normal(73.6, 7.4, n), 55, 92).round(1)
    male = rng.random(n) < 0.54
    education = np.clip(rng.normal(16.3, 2.7, n).round(), 8, 20).astype(np.intp)
    covariates = z_scores(np.column_stack([age, male, education]))

    intermediate, gene_only, disease_only = (
        np.isin(regions, names) for names in (INTERMEDIATE, GENE_ONLY, DISEASE_ONLY)
    )
    traits = rng.standard_normal((n, len(regions)))
    traits += np.outer(gene, 0.36 * intermediate + 0.4 * gene_only)
    liability = traits @ (intermediate + 0.9 * disease_only)
    liability += 0.8 * covariates[:, 0] + 2 * rng.standard_normal(n)
    diagnosis = np.repeat(list(GROUPS), list(GROUPS.values()))[liability.argsort().argsort()]

    mixing = np.linalg.cholesky(_correlation(rows)).T
    tables: dict[str, dict[str, Any]] = {}
    ids = {"id": IDS}
    for name, (typical, spread, direction) in MODALITIES.items():
        measured = 0.7 * traits + 0.7 * rng.standard_normal(traits.shape) @ mixing
        effects = rng.normal([[0.25], [0.1], [-0.05]], 0.05, (3, len(regions)))
        levels = typical * rng.uniform(0.88, 1.12, len(regions))
        values = levels + direction * spread * (measured + covariates @ effects)
        tables[name] = ids | dict(zip(regions, values.round(5).T, strict=True))

    sex = np.where(male, "M", "F").tolist()
    people = {"diagnosis": diagnosis.tolist(), "age": age, "sex": sex, "education": education}
    return {"participants": {**ids, **people}, **tables}


def z_scores(values: Floats) -> Floats:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def _correlation(rows: list[dict[str, str]]) -> Floats:
    """Return the noise's correlations: 0.45, and up to 0.4 more for near or mirrored regions."""
    folded = np.array([[abs(float(row["x"])), float(row["y"]), float(row["z"])] for row in rows])
    distances = np.linalg.norm(folded[:, None] - folded, axis=2)
    return 0.45 + 0.4 * np.exp(-distances / 30) + 0.15 * np.eye(len(rows))
