"""The examples, as the files that a user would bring."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dgapp.core.resources import RESOURCES
from dgapp.examples import simulation
from dgapp.project.csv_text import csv_text
from dgapp.project.saving import write_files

STUDY_FILE = "study.toml"


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    description: str
    simulated: bool
    files: Callable[[], dict[str, str]]

    def save(self, parent: Path) -> Path:
        """Write the files to a new folder, so that none is replaced. Returns the study file."""
        folder, copy = parent / f"dgapp-example-{self.key}", 1
        while folder.exists():
            copy += 1
            folder = parent / f"dgapp-example-{self.key}-{copy}"
        write_files(folder, self.files())
        return folder / STUDY_FILE


def _shipped(key: str) -> dict[str, str]:
    folder = RESOURCES / "examples" / key
    return {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()}


def simulated_files(seed: int = 0) -> dict[str, str]:
    data = simulation.simulate(seed)
    people = zip(data.ids, data.diagnosis, data.age, data.sex, data.education, strict=True)
    genotypes = zip(data.ids, data.apoe, data.null_snp, strict=True)
    planted = {
        "intermediate": simulation.INTERMEDIATE,
        "gene only": simulation.GENE_ONLY,
        "disease only": simulation.DISEASE_ONLY,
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
    return _shipped("simulated") | {f"simulated_{name}.csv": text for name, text in files.items()}


SIMULATED = Example(
    "simulated",
    "APOE and three kinds of brain scan",
    "913 made-up people in five diagnosis groups, with 90 regions on MRI and two PET scans. Six "
    "regions were planted to link the gene to diagnosis, six to follow only the gene, and six "
    "only the disease.",
    simulated=True,
    files=simulated_files,
)
CSF = Example(
    "csf",
    "APOE and proteins in spinal fluid",
    "333 people with or without cognitive impairment, and 124 analytes in cerebrospinal fluid. "
    "From Craig-Schapiro et al., PLoS ONE 2011. It has no brain scans.",
    simulated=False,
    files=lambda: _shipped("csf"),
)
EXAMPLES = (SIMULATED, CSF)
