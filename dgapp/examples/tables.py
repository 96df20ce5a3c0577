"""The examples' data, as the files that a user would bring."""

from dgapp.core.resources import RESOURCES
from dgapp.examples import genetics, proteomics
from dgapp.project.csv_text import csv_text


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
