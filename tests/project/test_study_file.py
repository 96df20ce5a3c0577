import pytest

from dgapp.core.notice import InputError
from dgapp.project.saving import write_files
from dgapp.project.study_file import read_study, study_text
from tests.support import Files


def test_a_study_survives_being_written_elsewhere(tmp_path):
    study = read_study(
        Files(tmp_path).write(
            participants='id = "RID"\ngroups = ["CN", "AD"]\nrename = { "Ménière \\"x\\"" = "AD" }',
            target='allele = "e2"\ncoding = "dominant"\nsamples = "s.csv"\nkeep = { A = 1 }',
            vbm='missing = [-4]\ndecimal = ","\nregions = { a = "" }\n'
            'own_atlas = { image = "a.nii", labels = "a.csv" }',
            fdg='images = { pattern = "w*", reference_mask = "pons.nii", skip = ["w1.nii"] }',
            analysis="seed = 3\nguidance = 0\ncompare = true",
        )
    )
    vbm, fdg = study.blocks
    assert vbm.own_atlas.labels == tmp_path / "a.csv"
    both = (vbm.files[0], fdg.files[0].changed(sheet="PET", decimal=","))
    study = study.changed(blocks=(vbm.changed(files=both), fdg))
    text = study_text(study, tmp_path / "copy")
    assert str(tmp_path) not in text
    write_files(tmp_path / "copy", {"study.toml": text})
    assert "../people.csv" in text
    assert read_study(tmp_path / "copy" / "study.toml") == study


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_notepads_encodings_are_read(tmp_path, encoding):
    file = Files(tmp_path).write()
    file.write_text('title = "Étude"\n' + file.read_text(), encoding=encoding)
    assert read_study(file).title == "Étude"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"analysis": "sparsty = 0.2"}, "“analysis.sparsty” is an unknown key"),
        ({"fdg": "colums = []"}, r"“block\[2\].colums” is an unknown key"),
        ({"analysis": "sparsity = 0"}, "sparsity.*greater than 0"),
        ({"analysis": "sparsity = true"}, "analysis.sparsity"),
        ({"analysis": "guidance = nan"}, "analysis.guidance"),
        ({"analysis": "sparsity = 0.2\nmax_regions = 3"}, "only one of them"),
        ({"participants": 'covariates = "AGE"'}, "must be a list"),
        ({"participants": 'files = ["a.csv"]'}, "not both"),
        ({"analysis": "beta1 = 0.01"}, "beta1 is not a setting of dgmm"),
        ({"analysis": "seed = "}, "not valid TOML.*line"),
    ],
)
def test_a_mistake_is_named(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        read_study(Files(tmp_path).write(**keys))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"analysis": "beta1 = 0.01\nguidance = 3"}, "only one of them"),
        ({"analysis": "alpha = 0.3"}, "need beta1"),
        ({"analysis": "max_regions = 3"}, "not a setting of dscca"),
        ({"fdg": 'side = "X"'}, "needs a block on side X and a block on side Y"),
    ],
)
def test_a_mistake_in_a_canonical_study_is_named(tmp_path, keys, message):
    file = Files(tmp_path).write(**keys)
    file.write_text(file.read_text().replace("dgmm", "dscca"))
    with pytest.raises(InputError, match=message):
        read_study(file)
