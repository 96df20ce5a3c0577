"""The examples, as the files that a user would bring."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dgapp.core.resources import RESOURCES
from dgapp.examples import genetics, proteomics
from dgapp.project.csv_text import csv_text
from dgapp.project.saving import write_files

STUDY_FILE = "study.toml"


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    description: str
    simulated: bool
    canonical: bool
    tables: Callable[[], dict[str, str]]

    def files(self) -> dict[str, str]:
        study = (RESOURCES / "examples" / f"{self.key}.toml").read_text(encoding="utf-8")
        return {STUDY_FILE: study, **self.tables()}

    def save(self, parent: Path) -> Path:
        """Write the files to a new folder, so that none is replaced. Returns the study file."""
        folder, copy = parent / f"dgapp-example-{self.key}", 1
        while folder.exists():
            copy += 1
            folder = parent / f"dgapp-example-{self.key}-{copy}"
        write_files(folder, self.files())
        return folder / STUDY_FILE


def csf_tables() -> dict[str, str]:
    folder = RESOURCES / "examples" / "csf"
    return {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()}


def genetics_tables(seed: int = 0) -> dict[str, str]:
    data = genetics.simulate(seed)
    people = zip(data.ids, data.diagnosis, data.age, data.sex, data.education, strict=True)
    genotypes = zip(data.ids, data.apoe, data.null_snp, strict=True)
    planted = {
        "intermediate": genetics.INTERMEDIATE,
        "gene only": genetics.GENE_ONLY,
        "disease only": genetics.DISEASE_ONLY,
    }
    files = {
        "participants": csv_text([("id", "diagnosis", "age", "sex", "education"), *people]),
        "genotypes": csv_text([("id", "APOE", "null_snp"), *genotypes]),
        "truth": csv_text(
            [("region", "planted_as"), *((r, k) for k, regions in planted.items() for r in regions)]
        ),
    }
    for name, values in data.blocks.items():
        rows = zip(data.ids, *values.round(5).T.tolist(), strict=True)
        files[name] = csv_text([("id", *data.regions), *rows])
    return {f"simulated_{name}.csv": text for name, text in files.items()}


def proteomics_tables(
    seed: int = 0, links: bool = True, age_with_diagnosis: float = 0
) -> dict[str, str]:
    data = proteomics.simulate(seed, links, age_with_diagnosis)
    planted = {
        "disease link": proteomics.DISEASE_BRAIN + proteomics.DISEASE_PROTEINS,
        "unrelated link": proteomics.UNRELATED_BRAIN + proteomics.UNRELATED_PROTEINS,
    }
    truth = [(name, kind) for kind, names in planted.items() for name in names]
    files = {"truth": csv_text([("measure", "planted_as"), *truth])}
    tables = {"participants": data.people} | {
        block: {name: values.round(4).tolist() for name, values in columns.items()}
        for block, columns in data.blocks.items()
    }
    for name, table in tables.items():
        files[name] = csv_text([("id", *table), *zip(data.ids, *table.values(), strict=True)])
    return {f"simulated_{name}.csv": text for name, text in files.items()}


GENETICS = Example(
    "simulated-genetics",
    "APOE and three kinds of brain scan",
    "913 made-up people, with 90 regions on MRI and two PET scans. Six regions were planted to "
    "link the gene to diagnosis, six to follow only the gene, and six only the disease.",
    simulated=True,
    canonical=False,
    tables=genetics_tables,
)
CSF_APOE = Example(
    "csf-apoe",
    "APOE and proteins in spinal fluid",
    "333 people with or without cognitive impairment, and 124 analytes in cerebrospinal fluid. "
    "From Craig-Schapiro et al., PLoS ONE 2011. It has no brain scans.",
    simulated=False,
    canonical=False,
    tables=csf_tables,
)
PROTEOMICS = Example(
    "simulated-proteomics",
    "MRI against proteins in spinal fluid and blood",
    "176 made-up people, with 99 MRI measures and 229 proteins. Two links were planted: one "
    "follows the disease, and a stronger one has nothing to do with it.",
    simulated=True,
    canonical=True,
    tables=proteomics_tables,
)
CSF_TAU = Example(
    "csf-tau",
    "Spinal fluid analytes against tau and amyloid",
    "The 333 people of Craig-Schapiro et al., PLoS ONE 2011: 124 analytes on one side, and tau, "
    "p-tau and amyloid on the other. It has no brain scans.",
    simulated=False,
    canonical=True,
    tables=csf_tables,
)
EXAMPLES = (GENETICS, CSF_APOE, PROTEOMICS, CSF_TAU)
