from itertools import permutations, product

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nilearn.image import resample_to_img
from scipy.io import savemat

from dgapp.atlases.aal import AAL
from dgapp.atlases.atlas import FOLDER, label_table
from dgapp.atlases.catalogue import EDITIONS
from dgapp.atlases.desikan import DESIKAN
from dgapp.core.monitor import Cancelled, Monitor
from dgapp.readers.images.extraction import extract
from dgapp.readers.images.own_atlas import read_own_atlas
from dgapp.readers.study_files import Images, OwnAtlas
from tests.images import AFFINE, SHAPE, ramp, ramp_means, save
from tests.support import codes, refused


def measure(*files, atlas="aal116", own=None, **keys):
    return extract(files, None if own else atlas, own, Images(**keys), Monitor())


def means(file, **keys):
    (scan,) = measure(file, **keys).scans
    assert scan.problem is None
    return scan.values


def problem(file, **keys):
    notice = measure(file, **keys).scans[0].problem
    assert notice.place.file.stem == file.stem
    return notice.code


@pytest.mark.parametrize(
    ("name", "atlas"),
    [
        ("aal116", "aal116_2mm"),
        ("desikan", "dk_aseg_1mm"),
        ("aal3", "aal3_1mm"),
        ("destrieux", "destrieux_aseg_1mm"),
    ],
)
def test_means_are_nilearns(tmp_path, name, atlas):
    file = save(tmp_path / "a.nii", np.random.default_rng(0).normal(size=SHAPE))
    labels = nib.load(FOLDER / f"{atlas}.nii.gz")
    resampled = resample_to_img(file, labels, "linear").get_fdata().ravel()
    expected = pd.Series(resampled).groupby(labels.get_fdata().ravel()).mean()
    regions = EDITIONS[name].regions
    found = means(file, atlas=name)
    np.testing.assert_allclose(found, expected[[r.index for r in regions]], atol=1e-9)


def test_all_48_orientations_give_the_same_means(tmp_path):
    voxels = ramp() + np.random.default_rng(0).normal(size=SHAPE)
    voxels[10:14, 15:19] = np.nan
    image = nib.Nifti1Image(voxels[:, :, 4:], AFFINE + 24 * np.eye(4)[:, 2:3] * np.eye(4)[3])
    found = []
    for order, signs in product(permutations(range(3)), product((1, -1), repeat=3)):
        turned = image.as_reoriented(np.column_stack([order, signs]))
        nib.save(turned, file := tmp_path / f"{''.join(nib.aff2axcodes(turned.affine))}.nii")
        found.append(means(file))
    assert len(list(tmp_path.iterdir())) == 48
    np.testing.assert_allclose(found, [found[0]] * 48, rtol=1e-12)


def test_scaled_integers_nan_background_and_a_fourth_axis(tmp_path):
    image = nib.Nifti1Image(ramp()[..., None], AFFINE, dtype=np.int16)
    nib.save(image, tmp_path / "scaled.nii.gz")
    assert nib.load(tmp_path / "scaled.nii.gz").dataobj.slope != 1
    np.testing.assert_allclose(means(tmp_path / "scaled.nii.gz"), ramp_means(), atol=1e-4)
    voxels = np.full(SHAPE, 3.0)
    voxels[np.random.default_rng(0).random(SHAPE) < 0.2] = np.nan
    np.testing.assert_allclose(means(save(tmp_path / "holes.nii", voxels)), 3)


def test_coverage_and_zeros(tmp_path):
    voxels = ramp()[:, :, :19]  # up to z = 35
    voxels[:15] = 0
    found = measure(save(tmp_path / "a.nii", voxels))
    (scan,), index = found.scans, {region.name: j for j, region in enumerate(found.regions)}
    heights = AAL.volume.positions(AAL.volume.voxels == index["Precentral_R"] + 1)[:, 2]
    assert scan.coverage[index["Precentral_R"]] == pytest.approx(np.mean(heights <= 35))
    assert np.isnan(scan.values[index["Paracentral_Lobule_R"]])
    assert scan.values[index["Hippocampus_L"]] == 0
    assert codes(found.notices) == ["poor-coverage", "zero-regions"]


def test_suvr_divides_by_the_mean_over_the_references_voxels(tmp_path):
    file = save(tmp_path / "a.nii", ramp())
    sizes = [int(row["n_voxels"]) for row in label_table("aal116_labels.csv")]
    cerebellum = np.average(ramp_means()[90:], weights=sizes[90:])
    found = means(file, atlas="aal90", reference=["whole cerebellum"])
    np.testing.assert_allclose(found, ramp_means()[:90] / cerebellum)
    assert means(file, reference=["Cerebellum_3_L"])[94] == pytest.approx(1)
    mask = np.zeros(SHAPE)
    mask[14:17, 14:17, 6:9] = 1
    found = means(file, reference_mask=save(tmp_path / "pons.nii", mask))
    np.testing.assert_allclose(found, ramp_means() / ramp()[mask > 0].mean())
    assert problem(save(tmp_path / "b.nii", ramp(-10)), reference=["vermis"]) == "no-reference"
    with refused("unknown-region", "pons"):
        measure(file, reference=["pons"])


def left_is_one():
    """On the usual 2 mm grid, stored left first."""
    voxels = np.zeros((91, 109, 91), dtype=np.uint8)
    voxels[:45] = 1
    return voxels


@pytest.mark.parametrize("kind", [nib.Nifti1Image, nib.Spm2AnalyzeImage])
def test_left_and_right_are_never_guessed(tmp_path, kind):
    file = tmp_path / ("a.nii" if kind is nib.Nifti1Image else "a.img")
    image = kind(left_is_one(), None)
    image.header.set_zooms((2, 2, 2))
    image.to_filename(file)
    assert problem(file) == "unknown-sides"
    assert means(file, orientation="neurological")[36:38].tolist() == [1, 0]
    assert means(file, orientation="radiological")[36:38].tolist() == [0, 1]


def test_the_assumed_position_is_the_atlass(tmp_path):
    stored = nib.load(FOLDER / "aal116_2mm.nii.gz")
    image = nib.Nifti1Image(np.asarray(stored.dataobj), None)
    image.header.set_zooms((2, 2, 2))
    image.to_filename(tmp_path / "a.nii")
    np.testing.assert_allclose(means(tmp_path / "a.nii", orientation="radiological"), range(1, 117))


def test_analyze_with_spms_mat_file(tmp_path):
    nib.Spm2AnalyzeImage(ramp(), AFFINE).to_filename(tmp_path / "a.img")
    np.testing.assert_allclose(means(tmp_path / "a.hdr", orientation="radiological"), ramp_means())
    savemat(tmp_path / "a.mat", {"M": AFFINE})  # as SPM99 wrote it, without the flip
    assert problem(tmp_path / "a.img") == "unknown-sides"


def brain():
    template = DESIKAN.template
    return template.voxels[::4, ::4, ::4], nib.affines.from_matvec(4 * np.eye(3), template.origin)


@pytest.mark.parametrize("fault", ["corner", "shifted", "tilted", "metres", "content", "padded"])
def test_an_image_far_from_mni_space_is_refused(tmp_path, fault):
    voxels, affine = brain()
    assert not measure(save(tmp_path / "good.nii", voxels, affine)).scans[0].problem
    if fault == "corner":
        affine[:3, 3] = 0
    elif fault == "shifted":
        affine[1, 3] += 40
    elif fault == "tilted":
        affine[:3, :3] = nib.eulerangles.euler2mat(x=0.1) * 4
    elif fault == "metres":
        affine[:3] /= 1000
    elif fault == "content":
        voxels = np.roll(voxels, 12, axis=2)
    else:
        voxels = np.pad(voxels, ((0, 0), (12, 12), (0, 0)))
    assert problem(save(tmp_path / "bad.nii", voxels, affine)) == "not-mni"


def test_one_bad_image_does_not_lose_the_rest(tmp_path):
    rng = np.random.default_rng(0)
    files = [save(tmp_path / f"s{i}.nii.gz", ramp(10 + rng.normal(0, 0.3))) for i in range(12)]
    files[0].write_bytes(files[0].read_bytes()[:-500])
    files[1].write_bytes(b"")
    files[2].write_text("id,a\n")
    save(files[3], np.stack([ramp()] * 2, axis=-1))
    files[4].unlink()
    save(files[5], ramp(1000))
    found = measure(*files)
    expected = ["damaged-file", "not-an-image", "not-an-image", "not-a-volume", "missing-file"]
    assert codes(scan.problem for scan in found.scans[:5]) == expected
    assert [bool(scan.doubts) for scan in found.scans[5:]] == [True] + [False] * 6
    assert "outlier" in found.scans[5].doubts[0]
    assert not any(".nii" in notice.text for notice in found.notices)


def test_extraction_can_be_cancelled(tmp_path):
    monitor = Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        extract([save(tmp_path / "a.nii", ramp())], None, None, Images(), monitor)


@pytest.mark.parametrize("numbers", ["index", "spm_code"])
@pytest.mark.parametrize("form", ["csv", "plain", "colours"])
def test_an_own_atlas_is_joined_by_id(tmp_path, numbers, form):
    table = pd.DataFrame(label_table("aal116_labels.csv"))
    stored = nib.load(FOLDER / "aal116_2mm.nii.gz")
    voxels = np.array([0, *table[numbers]], dtype=np.int16)[np.asarray(stored.dataobj)]
    table = table.sample(frac=1, random_state=0)
    text = {
        "csv": table.to_csv(index=False),
        "plain": table[["index", "name", "spm_code"]].to_csv(sep=" ", index=False, header=False),
        "colours": "# LUT\n0 \tUnknown 0 0\n"
        + "".join(f"{n}\t\t{name}  9 0\n" for n, name in table[[numbers, "name"]].to_numpy()),
    }[form]
    (tmp_path / "labels.txt").write_text(text)
    own = OwnAtlas(
        image=save(tmp_path / "atlas.nii", voxels, stored.affine), labels=tmp_path / "labels.txt"
    )
    found = measure(save(tmp_path / "a.nii", ramp()), own=own)
    by_name = dict(zip((r.name for r in found.regions), found.scans[0].values, strict=True))
    np.testing.assert_allclose([by_name[region.name] for region in AAL.regions], ramp_means())


@pytest.mark.parametrize(
    ("labels", "scale", "code"),
    [
        ("0,a_L\n1,a_R\n", 1, "atlas-labels"),
        ("a_L\na_R\n", 1, "atlas-labels"),
        ("", 1, "atlas-labels"),
        ("1,a_R\n2,a_L\n", 1, "mirrored-atlas"),
        ("1,a_L\n2,a_R\n", 0.4, "not-an-atlas"),
    ],
)
def test_an_atlas_that_does_not_fit_is_refused(tmp_path, labels, scale, code):
    voxels = np.zeros(SHAPE)
    voxels[8:10, 15:20, 12:15], voxels[20:22, 15:20, 12:15] = 1, 2
    (tmp_path / "atlas.csv").write_text(labels)
    own = OwnAtlas(
        image=save(tmp_path / "atlas.nii", scale * voxels), labels=tmp_path / "atlas.csv"
    )
    with refused(code, "atlas."):
        read_own_atlas(own)


def test_the_reference_images(reference_data):
    folder = reference_data / "images"
    expected = pd.read_csv(folder / "expected_aal116_means.csv")
    grey, motor = measure(*sorted(folder.glob("*.nii.gz"))).scans
    for scan, values, fewest in (
        (grey, expected.gm_div255 * 255, 116),
        (motor, expected.motor, 85),
    ):
        whole = scan.coverage == 1
        assert whole.sum() >= fewest
        scale = 255 if scan is grey else 1
        np.testing.assert_allclose(scan.values[whole] / scale, values[whole] / scale, atol=1e-5)


def test_zeros_in_the_reference_region_do_not_raise_every_suvr(tmp_path):
    voxels = ramp()
    voxels[:, :, :6] = 0  # the scan stops at z = -43
    file = save(tmp_path / "a.nii", voxels)
    assert problem(file, atlas="aal90", reference=["whole cerebellum"]) == "no-reference"
    voxels[:, :, :6] = np.nan
    found = measure(save(tmp_path / "b.nii", voxels), atlas="aal90", reference=["whole cerebellum"])
    assert "cut-reference" in codes(found.notices)


def test_another_programs_mat_file_spoils_only_its_image(tmp_path):
    nib.Spm2AnalyzeImage(ramp(), AFFINE).to_filename(tmp_path / "a.img")
    (tmp_path / "a.mat").write_text("1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n")
    bad, good = measure(tmp_path / "a.img", save(tmp_path / "b.nii", ramp())).scans
    assert (".mat file" in bad.problem.cause, good.problem) == (True, None)
