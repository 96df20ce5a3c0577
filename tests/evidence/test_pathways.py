"""Genes and pathways."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from dgapp import workflow
from dgapp.core.cohort import Block
from dgapp.core.monitor import Monitor
from dgapp.genes.mapping import genes_of
from dgapp.genes.names import FOLDER, gene_names
from dgapp.genes.sets import GeneSet, gene_ontology, measured_sets
from dgapp.project.project import Project, Run
from dgapp.project.project_file import project_bytes, read_project
from dgapp.project.study_file import read_study, study_text
from dgapp.readers.gene_sets import read_gene_sets
from dgapp.reports.files.result_files import result_files
from dgapp.stats.enrichment import aligned_correlation, enrichment_p, set_correlations
from tests.support import Files, match_features, read_file, refused, run
from tests.validation import scenarios

NAMES = {
    "NfL (pg/mL)": "NEFL",
    "CSF_pTau217": "MAPT",
    "p-tau 181 [pg/ml]": "MAPT",
    "Aβ42/40": "APP",
    "ABETA42_pg_ml": "APP",
    "plasma.GFAP..pg.mL.": "GFAP",
    "YKL-40": "CHI3L1",
    "sTREM2": "TREM2",
    "CgA": "CHGA",
    "CGA": "CGA",
    "NT-3": "NTF3",
    "IL-1β": "IL1B",
    "il_6": "IL6",
    "GM-CSF": "CSF2",
    "CSF-1": "CSF1",
    "IL8 OID00471": "CXCL8",
    "Apolipoprotein E": "APOE",
    "RANTES": "CCL5",
    "P02649": "APOE",
    "pTau/Abeta42": "",
    "HDL": "",
    "Cortisol": "",
    "Hippocampus_L": "",
}


def symbols(names, **keys):
    block = Block("CSF", match_features(list(names)), np.empty((0, len(names))), **keys)
    return [gene.symbol for gene in genes_of(block)]


def test_measures_are_mapped_as_people_name_them():
    assert dict(zip(NAMES, symbols(NAMES), strict=True)) == NAMES


def test_an_accession_comes_before_the_name_and_a_correction_before_both():
    keys = {"accessions": ("P10636", "P29459,P29460", "P02649"), "corrected_genes": (("APOE", ""),)}
    assert symbols(["GFAP", "complex", "APOE"], **keys) == ["MAPT", "IL12A", ""]


def test_a_few_coincidences_among_other_measures_are_no_genes():
    assert not any(symbols(["CA1", "CA3", *(f"subfield {k}" for k in range(10))]))


def test_every_clinical_name_is_of_an_approved_gene():
    with (FOLDER / "clinical_names.csv").open(encoding="utf-8") as table:
        assert {row["gene"] for row in csv.DictReader(table)} - gene_names().symbols == {""}


@pytest.mark.parametrize(
    ("file", "name", "accession"),
    [
        ("olink/npx_data1.xlsx", "CHL1", "O00533"),
        ("somascan/example_data10.adat", "c-Raf", "P04049"),
        ("nulisa/writeNULISAseq_RQ_Neuro220_RRD.xlsx", "NEFL", "P07196"),
    ],
)
def test_the_vendors_files_give_accessions(reference_data, file, name, accession):
    columns = read_file(reference_data / file).columns
    assert {column.name: column.accession for column in columns}[name] == accession


def test_a_table_of_proteins_in_rows_gives_accessions(tmp_path):
    (tmp_path / "t.csv").write_text("Protein,UniProt,s1,s2\nfirst,P02649,1,2\nsecond,P10636,3,4\n")
    columns = read_file(tmp_path / "t.csv", measures_in_rows=True).columns
    assert [column.accession for column in columns] == ["P02649", "P10636"]


def test_reactome_is_read(reference_data):
    sets = read_gene_sets(reference_data / "gene_sets" / "ReactomePathways.gmt.gz")
    assert (len(sets), sets[0][:2], len(sets[0].genes)) == (
        2546,
        ("2-LTR circle formation", "R-HSA-164843"),
        13,
    )


def test_the_ontology_is_whole_and_named():
    sets = list(gene_ontology())
    assert (len(sets), sets[0][:2]) == (12034, ("mitochondrial genome maintenance", "GO:0000002"))


PANEL = sorted(
    gene for gene in gene_names().symbols if gene.startswith("ZNF") and gene[3:].isdigit()
)[:80]


def test_much_the_same_sets_are_folded_and_old_symbols_count():
    panel = ["CXCL8", *PANEL]
    sets = [
        GeneSet("too few", "", PANEL[:4] + ["APOE"] * 9),
        GeneSet("broad", "", [*PANEL[:8], "APOE", "APP"]),
        GeneSet("specific", "", PANEL[:8]),
        GeneSet("most of it", "", PANEL[:6]),
        GeneSet("part of it", "", [*PANEL[:4], "IL8"]),
    ]
    found = [(each.name, len(each.members), each.also) for each in measured_sets(sets, panel)]
    assert found == [("specific", 8, ["most of it", "broad"]), ("part of it", 5, [])]


def test_a_sets_correlation_is_that_beyond_the_whole_panels():
    rng = np.random.default_rng(0)
    own = rng.normal(size=(400, 5000))
    own[:10] = 0.4**0.5 * own[:10] + 0.6**0.5 * rng.normal(size=5000)
    values = own + rng.normal(size=5000)  # half of every gene's variance is shared by all
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    found = set_correlations(values, [range(10), range(50, 60), range(400)])
    np.testing.assert_allclose(found, [0.3, 0, 0], atol=0.02)


def test_with_correlation_p_is_the_share_of_simulated_panels_that_do_as_well():
    rng, z, size, findings = (
        np.random.default_rng(0),
        stats.norm.ppf((np.arange(200) + 0.5) / 200),
        12,
        20,
    )
    shifted = rng.choice(z, (400_000, size)) + 0.3**0.5 * rng.normal(size=(400_000, 1))
    inside = np.sum(shifted > z[-21:-19].mean(), axis=1)
    inside = inside[inside + rng.binomial(200 - size, 0.1, len(inside)) == findings]
    expected = np.mean(inside >= 5)
    assert enrichment_p(5, size, z, findings, 0.3) == pytest.approx(expected, rel=0.1)
    assert enrichment_p(5, size, z, findings) == pytest.approx(stats.hypergeom.sf(4, 200, 20, size))
    assert enrichment_p(5, size, z, findings) < expected / 5


@pytest.fixture
def proteins(tmp_path):
    """The ten linked proteins are of nine genes, and the GMT file has a set of most of them."""
    cohort = scenarios.protein_study(np.random.default_rng(0), n=300)
    names = [f"{PANEL[0]} (pg/mL)", *PANEL[:79]]
    blocks = cohort.blocks[0], replace(cohort.blocks[1], features=match_features(names))
    sets = {"planted": PANEL[:7] + PANEL[70:73], "other": PANEL[40:55], "panel": [*PANEL, "APOE"]}
    lines = (f"{name}\tna\t" + "\t".join(genes) + "\r\n" for name, genes in sets.items())
    (tmp_path / "sets.gmt").write_text("".join(lines))
    return replace(cohort, blocks=blocks), tmp_path / "sets.gmt"


def test_the_test_is_fishers_among_the_measured_genes(proteins):
    cohort, file = proteins
    files = result_files(run(cohort, "dscca", sparsity=0.3, guidance=10, gene_sets=file))
    links = csv.DictReader(io.StringIO(files["links.csv"]))
    found = {
        r["feature"].split()[0] for r in links if (r["block"], r["verdict"]) == ("CSF", "both")
    }
    rows = {row["pathway"]: row for row in csv.DictReader(io.StringIO(files["pathways.csv"]))}
    inside = len(found & {*PANEL[:7], *PANEL[70:73]})
    table = [[inside, 10 - inside], [len(found) - inside, 69 - len(found) + inside]]
    expected = stats.fisher_exact(table, "greater").pvalue
    assert float(rows["planted"]["p_fisher"]) == pytest.approx(expected)
    assert expected <= float(rows["planted"]["p"]) < 0.001
    assert float(rows["panel"]["p"]) == pytest.approx(1)  # against the genome, it would be tiny
    assert {*rows["planted"]["genes"].split()} == {*PANEL[:7]}
    summary = json.loads(files["summary.json"])
    assert "enriched for “planted”" in summary["headline"]
    assert "sets.gmt" not in files["summary.json"]


def test_a_study_without_genes_has_no_pathways(proteins):
    cohort = scenarios.protein_study(np.random.default_rng(0))
    assert "pathways.csv" not in result_files(run(cohort, "scca", sparsity=0.3))
    with refused("few-genes"):
        run(cohort, "scca", gene_sets=proteins[1])


@pytest.mark.parametrize("text", ["", "a\tna\t348\t351\t4137\n", "id,age\n1,70\n"])
def test_another_kind_of_file_is_refused(tmp_path, text):
    (tmp_path / "sets.gmt").write_text(text)
    with refused("not-gene-sets"):
        read_gene_sets(tmp_path / "sets.gmt")


def test_the_study_file_and_the_project_keep_the_sets_and_corrections(tmp_path, proteins):
    files = Files(tmp_path, features=30)
    files.fdg.columns = ["RID", "my protein", *PANEL[1:30]]
    keys = 'sparsity = 0.3\nguidance = 3\nstability = 0\ngene_sets = "sets.gmt"'
    study = read_study(
        files.write(fdg=f'genes = {{ "My Protein" = "{PANEL[0].lower()}" }}', analysis=keys)
    )
    assert 'gene_sets = "sets.gmt"' in study_text(study, tmp_path)
    result, file = workflow.run(study, Monitor()), tmp_path / "p.dgproj"
    assert result.evidence["pathways"].genes == tuple(PANEL[:30])
    file.write_bytes(
        project_bytes(Project(study, None, (Run("", study, result),)), file, Monitor())
    )
    proteins[1].unlink()
    (saved,) = read_project(file, Monitor()).runs
    assert (saved.study, result_files(saved.result)) == (study, result_files(result))
    with refused("unknown-gene", "NOSUCH"):
        files.read(fdg='genes = { "my protein" = "NOSUCH" }')


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_proteins_that_move_in_opposite_ways_still_correlate(correlation):
    rng = np.random.default_rng(0)
    shared = np.outer(np.resize([1, -1], 30), rng.normal(size=400))
    values = correlation**0.5 * shared + (1 - correlation) ** 0.5 * rng.normal(size=(30, 400))
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    assert aligned_correlation(values) == pytest.approx(correlation, abs=0.03)


def test_names_that_only_look_like_genes():
    names = ["ABETA", "eGFR", "Met", "IL-1ra", "EGFR", "MET"]
    assert symbols(names) == ["APP", "", "", "IL1RN", "EGFR", "MET"]
