"""Polygenic scores: every kind of genetics file, against PLINK 2 and the literal sum."""

import gzip
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed

from dgapp import workflow
from dgapp.core.monitor import Monitor
from dgapp.core.variants import Fate
from dgapp.findings.contrasts import step_in
from dgapp.project.project import Project, Run
from dgapp.project.project_file import project_bytes, read_project
from dgapp.project.study_file import read_study
from dgapp.readers.one_file import read_sums
from dgapp.readers.polygenic.names import NameNumbers
from dgapp.readers.polygenic.score_file import is_score_file, read_score_file
from dgapp.readers.source_files import any_differs
from dgapp.readers.study_files import Target
from dgapp.reports.files.result_files import result_files
from tests.support import Files, codes, load, refused

PAIRS = ("AG", "CT", "GA", "TC", "AC", "TG")
FORMATS = ("bed", "ped", "compound.ped", "raw", "traw", "vcf", "vcf.gz", "long.vcf", "calls.csv")
TURN = str.maketrans("ACGT", "TGCA")


class Panel:
    """Genotypes as copies of each pair's second allele, and a score that counts either."""

    def __init__(self, folder, people=90, variants=40, seed=0):
        rng, self.folder = np.random.default_rng(seed), folder
        self.ids = [f"s{i:03}" for i in range(people)]
        self.copies = rng.binomial(2, rng.uniform(0.2, 0.6, variants), (people, variants)) * 1.0
        self.copies[rng.random(self.copies.shape) < 0.03] = np.nan
        self.names = [f"rs{9000 + j}" for j in range(variants)]
        self.pairs = [PAIRS[j % len(PAIRS)] for j in range(variants)]
        self.places = [(1 + j // 2, 1000 * (j + 1)) for j in range(variants)]
        self.second = rng.random(variants) < 0.5
        self.weights = rng.normal(size=variants).round(4)

    @property
    def score(self):
        own = [p if s else p[::-1] for p, s in zip(self.pairs, self.second, strict=True)]
        return pd.DataFrame(
            {"rsID": self.names}
            | dict(zip(("chr_name", "chr_position"), zip(*self.places, strict=True), strict=True))
            | {"effect_allele": [p[1] for p in own], "other_allele": [p[0] for p in own]}
            | {"effect_weight": self.weights}
        )

    def expected(self, kept=slice(None), copies=None):
        copies = self.copies if copies is None else copies
        filled = np.where(np.isnan(copies), np.nanmean(copies, axis=0), copies)
        return np.where(self.second, filled, 2 - filled)[:, kept] @ self.weights[kept]

    def _calls(self, form, missing):
        """`form` has {0} for the first allele of a variant, and {1} for the second."""
        return [
            [missing if np.isnan(c) else form[int(c)].format(*pair) for c in column]
            for column, pair in zip(self.copies.T, self.pairs, strict=True)
        ]

    def write(self, kind="bed", stem="g"):
        file, rows = (
            self.folder / f"{stem}.{kind}",
            zip(self.places, self.names, self.pairs, strict=True),
        )
        rows, counts = list(rows), self._calls("012", "NA")
        if kind == "bed":
            about = {"iid": self.ids, "sid": self.names}
            about["chromosome"], about["bp_position"] = np.transpose(self.places)
            about["allele_2"], about["allele_1"] = zip(*self.pairs, strict=True)
            to_bed(file, self.copies.copy(), properties=about)
            return file
        if kind.endswith("ped"):
            gap = "" if "compound" in kind else " "
            calls = self._calls([f"{{{a}}}{gap}{{{b}}}" for a, b in ("00", "10", "11")], f"0{gap}0")
            lines = [
                f"0 {i} 0 0 0 -9 {' '.join(c)}" for i, *c in zip(self.ids, *calls, strict=True)
            ]
            listed = (f"{c} {name} 0 {at}\n" for (c, at), name, _ in rows)
            file.with_suffix(".map").write_text("".join(listed))
        elif kind == "raw":
            lines = ["FID IID PAT MAT SEX PHENOTYPE " + " ".join(f"{n}_{p[1]}" for _, n, p in rows)]
            lines += [
                f"0 {i} 0 0 0 -9 {' '.join(c)}" for i, *c in zip(self.ids, *counts, strict=True)
            ]
        elif kind == "traw":
            lines = ["CHR SNP (C)M POS COUNTED ALT " + " ".join(f"0_{i}" for i in self.ids)]
            for ((c, at), name, pair), own in zip(rows, counts, strict=True):
                lines.append(f"{c} {name} 0 {at} {pair[1]} {pair[0]} {' '.join(own)}")
        elif kind.endswith("csv"):
            calls = self._calls(["{0}/{0}", "{0}/{1}", "{1}/{1}"], "")
            lines = [
                ",".join(row) for row in (["ID", *self.names], *zip(self.ids, *calls, strict=True))
            ]
        else:
            more = ":0.9:31" if "long" in kind else ""
            calls = self._calls([f"{call}{more}" for call in ("0/0", "1|0", "1/1")], "./.")
            lines = [
                "##fileformat=VCFv4.2",
                "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT " + " ".join(self.ids),
            ]
            for ((c, at), name, pair), own in zip(rows, calls, strict=True):
                keys = "GT:DS:GQ" if more else "GT"
                lines.append(
                    f"chr{c} {at} {name} {pair[0]} {pair[1]} . PASS . {keys} {' '.join(own)}"
                )
            lines = [line.replace(" ", "\t") for line in lines]
        text = ("\n".join(lines) + "\n").encode()
        file.write_bytes(gzip.compress(text) if kind.endswith(".gz") else text)
        return file

    def sums(self, score=None, files=None, above="", csv=None, **keys):
        score = self.score if score is None else score
        text = score.to_csv(index=False, **csv or {"sep": "\t"})
        (self.folder / "score.txt").write_text(above + text, encoding="utf-8", newline="")
        target = Target(files=files or [self.write()], score=self.folder / "score.txt", **keys)
        (column,) = read_sums(target, Monitor()).columns
        return column


@pytest.fixture
def panel(tmp_path):
    return Panel(tmp_path)


def close(column, expected):
    np.testing.assert_allclose(column.values, expected, atol=1e-5)


@pytest.mark.parametrize("file", ["tiny.bed", "tiny.vcf.gz"])
def test_the_sums_and_fates_are_plink_2s(reference_data, file):
    folder = reference_data / "polygenic" / "reference"
    table = read_sums(Target(file=folder / file, score=folder / "score.txt"), Monitor())
    expected = pd.read_csv(folder / "expected_scores.tsv", sep="\t")
    assert table.ids == expected.IID.tolist()
    close(table.columns[0], expected["sum"])
    actions = {Fate.USED: "use", Fate.OTHER_STRAND: "use", Fate.STRAND_UNKNOWN: "palindromic"}
    wanted = pd.read_csv(folder / "expected_variants.tsv", sep="\t")
    score = table.columns[0].score
    assert [actions.get(fate, "drop") for fate in score.fates] == wanted.action.tolist()
    assert [score.counts[f] for f in (Fate.ABSENT, Fate.TWICE, Fate.OTHER_ALLELES)] == [2, 2, 1]
    assert score.name == "PGS999999"


def test_the_catalogs_own_files_are_read(reference_data):
    folder = reference_data / "polygenic"
    files = {f.name.partition(".")[0]: f for f in folder.iterdir() if "PGS" in f.name}
    assert all(is_score_file(file, Monitor()) for file in files.values())
    read = {name: read_score_file(file, Monitor()) for name, file in files.items()}
    assert read["PGS000002"].amounts[1].sum() == pytest.approx(1.895338, abs=1e-6)
    by_copies = read["PGS004255_hmPOS_GRCh38"]
    np.testing.assert_allclose(by_copies.amounts.sum(1), [-0.130237, 0.1962, 0.877515], atol=1e-6)
    assert [(p.build, p.positions[0]) for p in by_copies.places] == [
        ("GRCh38", 32609603),
        ("GRCh37", 32577380),
    ]
    assert read["complex_variants_PGS004239"].single[-9:].sum() == 0
    assert read["PGS000802_hmPOS_GRCh37"].amounts[:, -12].tolist() == [0, 0, 0.193]


@pytest.mark.parametrize("kind", FORMATS)
def test_every_kind_of_file_gives_the_literal_sum(panel, kind):
    score = panel.score
    for name in ("effect_allele", "other_allele"):
        score.loc[[3, 10], name] = score[name].str.translate(TURN)
    column = panel.sums(score[::-1], [panel.write(kind)])
    close(column, panel.expected())
    assert column.score.counts == {Fate.USED: 38, Fate.OTHER_STRAND: 2}


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s.drop(columns="rsID"),
        lambda s: s.drop(columns=["chr_name", "chr_position"]),
        lambda s: s.drop(columns="other_allele"),
        lambda s: s.assign(chr_position=s.chr_position + 77),  # another build
        lambda s: s.assign(
            rsID=[f"chr{c}:{p}" for c, p in zip(s.chr_name, s.chr_position, strict=True)]
        ).iloc[:, [0, 3, 4, 5]],
        lambda s: s.set_axis(["SNP", "CHR", "BP", "A1", "A2", "BETA"], axis=1),
        lambda s: s.assign(effect_allele=s.effect_allele.str.lower(), rsID=s.rsID.str.upper()),
        lambda s: s.assign(OR=np.exp(s.effect_weight)).drop(columns="effect_weight"),
    ],
)
@pytest.mark.parametrize("csv", [{"sep": "\t"}, {"sep": ";", "decimal": ","}])
def test_a_plain_table_may_be_written_in_many_ways(panel, change, csv):
    close(panel.sums(change(panel.score), csv=csv), panel.expected())


@pytest.mark.parametrize("kind", ["bed", "raw", "vcf"])
def test_many_batches_give_the_literal_sum(panel, kind, monkeypatch):
    monkeypatch.setattr("dgapp.readers.genetics.source._DECODED_AT_ONCE", 3 * len(panel.ids))
    column = panel.sums(files=[panel.write(kind)])
    assert column.values == pytest.approx(panel.expected(), abs=1e-5)
    assert column.score.imputed == pytest.approx(np.isnan(panel.copies).mean())


def test_the_command_imports_nothing_slow_that_a_score_does_without(panel):
    panel.sums()
    script = "import sys, dgapp.cli; assert dgapp.cli.main() == 0; print(*sys.modules)"
    command = ["table", panel.folder / "g.bed", "--score", panel.folder / "score.txt"]
    loaded = subprocess.check_output([sys.executable, "-c", script, *command], text=True).split()
    assert "pandas" in loaded
    assert not {"scipy", "nibabel", "bs4", "PySide6", "dgapp.questions"} & {*loaded}


def test_positions_in_another_build_match_nothing_by_chance(panel):
    """The last variant's name is unknown, and its place in the score is the first one's here."""
    score = panel.score.assign(chr_position=panel.score.chr_position + 77)
    score.loc[36, ["rsID", "chr_name", "chr_position"]] = "rs1", 1, 1000
    assert panel.sums(score).score.fates[[0, 36]].tolist() == [Fate.USED, Fate.ABSENT]


def test_harmonised_places_and_the_authors_are_not_mixed(panel):
    score = panel.score.drop(columns="rsID")
    other = score.assign(hm_chr=score.chr_name, hm_pos=score.chr_position + 500)
    close(panel.sums(other), panel.expected())
    close(panel.sums(other.assign(hm_pos=score.chr_position, chr_position=5)), panel.expected())
    with refused("few-variants", "0 of the score's 40", "genome build"):
        panel.sums(score.assign(chr_position=score.chr_position + 500))


@pytest.mark.parametrize(("turned", "fate"), [([], 2), (range(40), 2), ([5], 5)])
def test_a_t_variants_count_only_where_the_strand_is_plain(panel, turned, fate):
    panel.pairs[:2] = "AT", "GC"
    score = panel.score
    for name in ("effect_allele", "other_allele"):
        score.loc[turned, name] = score[name].str.translate(TURN)
    column = panel.sums(score)
    assert column.score.fates[:2].tolist() == [fate] * 2
    close(column, panel.expected(slice(2 if fate == Fate.STRAND_UNKNOWN else 0, None)))


def test_three_quarters_of_the_variants_must_match(panel):
    score = panel.score.drop(columns=["chr_name", "chr_position"])
    score.loc[30:, "rsID"] += "0"
    close(panel.sums(score), panel.expected(slice(30)))
    score.loc[29, "rsID"] += "0"
    with refused("few-variants", "29 of the score's 40", "11 (not among"):
        panel.sums(score)


def test_weights_that_are_not_additive(panel):
    score = panel.score.assign(is_dominant=np.arange(40) == 0, is_recessive=np.arange(40) == 1)
    score.loc[2, [f"dosage_{k}_weight" for k in range(3)]] = -0.5, 0.25, 3
    effect, parts = np.where(panel.second, panel.copies, 2 - panel.copies), []
    for j, amounts in enumerate(
        ([0, 1, 1], [0, 0, 1], np.array([-0.5, 0.25, 3]) / panel.weights[2])
    ):
        own = panel.weights[j] * np.interp(effect[:, j], range(3), amounts)
        parts.append(np.where(np.isnan(own), np.nanmean(own), own))
    close(panel.sums(score), sum(parts) + panel.expected(slice(3, None)))


def test_dosages_are_used_as_they_are(panel):
    column = panel.sums(files=[panel.write("long.vcf")], dosage=True)
    close(column, panel.expected(copies=np.where(np.isnan(panel.copies), np.nan, 0.9)))
    assert "has-dosages" in codes(panel.sums(files=[panel.write("long.vcf")]).notices)


def test_a_line_with_two_alt_alleles_or_single_calls(panel):
    file, score = panel.write("vcf"), panel.score
    lines = file.read_text().splitlines()
    first, second = (line.split("\t") for line in lines[2:4])
    first[4], first[9:] = "T,G", [call.replace("1", "2") for call in first[9:]]
    second[9:] = [{"0/0": "0", "1/1": "1"}.get(call, call) for call in second[9:]]
    file.write_text("\n".join([*lines[:2], "\t".join(first), "\t".join(second), *lines[4:]]) + "\n")
    close(panel.sums(score, [file]), panel.expected())


def test_a_file_for_each_chromosome_may_order_its_people_differently(panel, tmp_path):
    parts = Panel(tmp_path), Panel(tmp_path)
    for part, own in zip(parts, (slice(20), slice(20, 40)), strict=True):
        part.names, part.pairs, part.places = part.names[own], part.pairs[own], part.places[own]
        part.copies = part.copies[:, own]
    parts[1].ids, parts[1].copies = parts[1].ids[::-1], parts[1].copies[::-1]
    files = [parts[0].write("vcf", "one"), parts[1].write("bed", "two")]
    close(panel.sums(files=files), panel.expected())
    parts[1].ids[0] = "other"
    with refused("other-people", "merge"):
        panel.sums(files=[files[0], parts[1].write("bed", "two")])


@pytest.mark.parametrize(
    ("build", "inside"), [("GRCh37", [1, 2, 3]), ("hg38", [0, 1, 2]), ("NR", [0, 1, 2, 3])]
)
def test_the_apoe_region_is_left_out_in_the_scores_build(panel, build, inside):
    panel.places[:5] = [(19, int(1e6 * at)) for at in (44.0, 44.5, 45.9, 46.4, 46.6)]
    panel.places[5] = 18, 45_411_941
    column = panel.sums(above=f"#genome_build={build}\n", without_apoe=True)
    assert np.flatnonzero(column.score.fates == Fate.APOE).tolist() == inside
    close(column, panel.expected(np.setdiff1d(range(40), inside)))
    assert column.score.name == "polygenic score without APOE"


def test_apoe_cannot_be_left_out_without_any_position(panel):
    score = panel.score.drop(columns=["chr_name", "chr_position"])
    with refused("no-positions", "harmonised"):
        panel.sums(score, [panel.write("raw")], without_apoe=True)


def test_gaps_in_the_genotypes_are_told(panel):
    panel.copies[:, 7], panel.copies[3], panel.copies[4, :20] = np.nan, np.nan, np.nan
    panel.weights[7] = 9
    column, kept = panel.sums(), np.arange(40) != 7
    assert column.score.fates[7] == Fate.NO_CALLS
    assert np.flatnonzero(np.isnan(column.values)).tolist() == [3]
    remarks = {notice.code: notice for notice in column.notices}
    assert "s004" in remarks["low-call-rate"].details
    assert "rs9007" in remarks["heavy-variants-missing"].cause
    panel.copies[:, 7] = 0
    np.testing.assert_allclose(column.values[4:], panel.expected(kept)[4:], atol=1e-5)


def test_a_bad_score_or_genotype_file_is_refused(panel):
    with refused("not-a-score", "effect_allele"):
        panel.sums(panel.score.drop(columns="effect_allele"))
    with refused("no-weight", "row 7"):
        panel.sums(
            panel.score.assign(effect_weight=np.where(np.arange(40) == 3, "?", "1")),
            above="#a=b\n#c=d\n",
        )
    for kind in ("bed", "vcf", "traw", "raw", "ped"):
        file = panel.write(kind)
        file.write_bytes(file.read_bytes()[:-9])
        with refused("damaged-file"):
            panel.sums(files=[file])


def study_with_score(folder, seed=0, target=""):
    files, panel = Files(folder, seed=seed), Panel(folder, seed=seed)
    panel.weights = Panel(folder).weights
    panel.sums()
    files.vbm.iloc[:, 1] += 0.5 * files.vbm.iloc[:, 1].std() * panel.expected()
    files.people.loc[:4, "DX"] = None
    study = files.write(analysis="sparsity = 0.3\nguidance = 3\nstability = 0")
    keys = f'file = "g.bed"\nscore = "score.txt"\n{target}'
    study.write_text(study.read_text().replace('file = "people.csv"\ncolumn = "APOE"', keys))
    return study, panel


def test_a_score_is_standardised_stored_and_replicated(tmp_path):
    file, panel = study_with_score(tmp_path)
    study = read_study(file)
    result, sums = workflow.run(study, Monitor()), panel.expected()[5:]
    np.testing.assert_allclose(result.cohort.y, (sums - sums.mean()) / sums.std(ddof=1), atol=1e-5)
    assert step_in(result.cohort.target).words == "per SD of the polygenic score"
    assert "ancestry" in codes(result.notices)
    project = tmp_path / "p.dgproj"
    saved = Project(study, result.cohort, (Run("Run", study, result),))
    project.write_bytes(project_bytes(saved, project, Monitor()))
    (run,) = read_project(project, Monitor()).runs
    files = result_files(run.result)
    assert files == result_files(result)
    assert json.loads(files["summary.json"])["score"] == {"used": 40}
    assert files["variants.csv"].splitlines()[1].startswith("rs9000,")

    (tmp_path / "new").mkdir()
    new, other = study_with_score(tmp_path / "new", seed=1)
    assert workflow.apply(run, read_study(new), Monitor()).r > 0.5
    other.weights[0] += 1
    other.sums()
    with refused("other-score"):
        workflow.apply(run, read_study(new), Monitor())
    assert not any_differs(result.cohort)
    panel.sums(panel.score[1:])
    assert any_differs(result.cohort)


def test_a_ready_made_score_keeps_its_numbers_and_is_shown_per_sd(tmp_path):
    files = Files(tmp_path)
    scores = files.truth.y / 1e4 + np.linspace(0, 1e-5, 90)
    table = pd.DataFrame({"#IID": files.truth.ids, "ALLELE_CT": 60, "SCORE1_AVG": scores})
    table.to_csv(tmp_path / "plink2.sscore", sep="\t", index=False)
    study = files.write()
    keys = 'file = "plink2.sscore"\ncolumn = "SCORE1_AVG"'
    study.write_text(study.read_text().replace('file = "people.csv"\ncolumn = "APOE"', keys))
    cohort = load(study)
    np.testing.assert_allclose(cohort.y, scores)
    assert step_in(cohort.target).words == "per SD of SCORE1_AVG"


def _sums_of(panel, table, genotypes=None, **keys):
    table.to_csv(file := panel.folder / "own.csv", index=False)
    target = Target(files=[{"path": genotypes or panel.write("vcf")}], score=file, **keys)
    (column,) = read_sums(target, Monitor()).columns
    return column


def test_saige_weights_are_of_its_second_allele(tmp_path):
    panel = Panel(tmp_path)
    names = {"effect_allele": "Allele2", "other_allele": "Allele1", "effect_weight": "BETA"}
    column = _sums_of(panel, panel.score.rename(columns=names).assign(AF_Allele2=0.3, SE=1))
    np.testing.assert_allclose(column.array, panel.expected(), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "more", "code"),
    [
        ("beta", {"beta_auto": 0.1}, "which-weight"),
        ("weight", {"BETA": 0.1}, "which-weight"),
        ("Weight", {"Zscore": 0.1}, "which-weight"),
        ("Effect", {"Effect": np.linspace(0.8, 1.19, 40)}, "odds-ratios"),
        ("effect_weight", {"effect_weight": np.linspace(0.8, 1.19, 40)}, "odds-ratios"),
    ],
)
def test_doubtful_weights_are_refused(tmp_path, name, more, code):
    panel = Panel(tmp_path)
    with refused(code):
        _sums_of(panel, panel.score.rename(columns={"effect_weight": name}).assign(**more))


def test_apoe_is_left_out_of_a_score_in_an_older_build(tmp_path):
    panel = Panel(tmp_path)
    panel.places[-2:] = (19, 45_400_000), (19, 45_420_000)
    older = panel.score.assign(chr_position=lambda table: table.chr_position + 4_692_000)
    column = _sums_of(panel, older, without_apoe=True)
    np.testing.assert_allclose(column.array, panel.expected(slice(-2)), atol=1e-4)


def test_one_allele_alone_does_not_show_a_change_of_strand(tmp_path):
    panel = Panel(tmp_path)
    table = panel.score.drop(columns="other_allele")
    table.loc[0, "effect_allele"] = "C"  # the genotypes are A and G
    column = _sums_of(panel, table)
    assert column.score.fates[0] == Fate.OTHER_ALLELES
    np.testing.assert_allclose(column.array, panel.expected(slice(1, None)), atol=1e-4)


def test_a_third_allele_is_no_copy_of_the_reference(tmp_path):
    header = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d"
    lines = "##fileformat=VCFv4.2", header, "1 5 rs7;rs1 A G,T . . . GT 0/0 0/2 2/2 1/2"
    (file := tmp_path / "g.vcf").write_text("\n".join(lines).replace(" ", "\t") + "\n")
    table = {"rsID": ["rs1"], "effect_allele": "A", "other_allele": "G", "effect_weight": 1}
    assert _sums_of(Panel(tmp_path), pd.DataFrame(table), file).array.tolist() == [2, 1, 0, 0]


RATIOS = np.array([3.7, 0.6, 1.2, 0.85])
LOGS = np.log([3.7, 1.9, 2.2, 1.2])  # so large that they could be ratios themselves


def short_sums(folder, columns, **keys):
    """Return a score of four variants, and the panel whose weights are to be set."""
    panel = Panel(folder, variants=4)
    return panel.sums(panel.score.drop(columns="effect_weight").assign(**columns), **keys), panel


@pytest.mark.parametrize(
    ("columns", "keys", "weights"),
    [
        ({"OR": RATIOS}, {}, np.log(RATIOS)),
        ({"weight": RATIOS}, {"odds_ratios": True}, np.log(RATIOS)),
        ({"effect_weight": RATIOS}, {"above": "#weight_type=OR\n"}, np.log(RATIOS)),
        ({"effect_weight": RATIOS, "OR": RATIOS}, {}, np.log(RATIOS)),
        ({"effect_weight": np.log(RATIOS)}, {"above": "#weight_type=OR\n"}, np.log(RATIOS)),
        ({"effect_weight": LOGS, "OR": np.exp(LOGS)}, {"above": "#weight_type=OR\n"}, LOGS),
        ({"effect_weight": LOGS}, {"above": "#weight_type=log(OR)\n"}, LOGS),
        ({"weight": LOGS}, {"odds_ratios": False}, LOGS),
        ({"beta": LOGS}, {}, LOGS),
        ({"weight": [1, 2, 1, 1]}, {}, np.array([1, 2, 1, 1])),
    ],
)
def test_odds_ratios_are_told_from_their_logarithms(tmp_path, columns, keys, weights):
    column, panel = short_sums(tmp_path, columns, **keys)
    panel.weights = weights
    close(column, panel.expected())


@pytest.mark.parametrize("name", ["weight", "Effect", "effect_weight"])
def test_a_short_score_that_may_be_of_odds_ratios_is_asked_about(tmp_path, name):
    with refused("odds-ratios", name, "odds_ratios = true"):
        short_sums(tmp_path, {name: RATIOS})


@pytest.mark.parametrize("separator", ["\t", " ", ","])
@pytest.mark.parametrize("columns", [[1, 0, 2, 3, 4, 5], [0, 3, 5]])
def test_a_score_with_no_header(panel, columns, separator):
    table, csv = panel.score.iloc[:, columns], {"sep": separator, "header": False}
    column = panel.sums(table, csv=csv)
    close(column, panel.expected())
    assert "score-header" in codes(column.notices)
    assert is_score_file(panel.folder / "score.txt", Monitor())
    with refused("no-weight", "row 3"):
        panel.sums(table.assign(effect_weight=np.where(np.arange(40) == 2, "?", "0.1")), csv=csv)


def test_the_catalogs_inferred_allele_tells_variants_at_one_place_apart(panel):
    score = panel.score.rename(columns={"other_allele": "hm_inferOtherAllele"})
    score.loc[0, ["effect_allele", "hm_inferOtherAllele"]] = "A", "C"  # the genotypes are A and G
    score.loc[1, "hm_inferOtherAllele"] += "/A"
    close(panel.sums(score), panel.expected(slice(1, None)))


def test_names_get_one_number_only_if_they_mean_one_variant():
    alike = [
        ["", "."],
        ["rs7412", "RS7412", "GSA-rs7412", "rs7412_T"],
        ["rs07412"],
        ["7412"],
        ["rs0"],
        ["19:45411941:T:C", "19:45411941:t:c"],
        [f"rs{2**64 + 7412}"],
        [f"rs{2**64 + 7413}"],
        ["rs٧٤١٢"],
    ]
    numbering = NameNumbers()
    first = numbering.of([names[0] for names in alike]).tolist()
    assert first[0] == 0
    assert len(set(first)) == len(alike)
    for number, names in zip(first, alike, strict=True):
        assert numbering.of([*names, "AX-1"], known_only=True).tolist() == [
            *[number] * len(names),
            0,
        ]


@pytest.mark.parametrize("kind", ["bed", "ped", "raw", "traw", "vcf"])
@pytest.mark.parametrize("end", [b"\r", b"\r\r\n"])
def test_lines_may_end_in_a_carriage_return(panel, kind, end):
    file = panel.write(kind)
    for part in set(panel.folder.glob("g.*")) - {panel.folder / "g.bed"}:
        part.write_bytes(end.join(part.read_bytes().splitlines()) + end)
    close(panel.sums(files=[file]), panel.expected())
