"""How FreeSurfer, ENIGMA, MarsBaR and ADNI write the names of regions, measures and totals."""

import re
from functools import cache

from dgapp.atlases.atlas import AAL, DESIKAN, Atlas, label_table
from dgapp.core.regions import Region

THICKNESS, VOLUME, SUVR = "thickness", "volume", "SUVR"

# By the last word of a column's name.
MEASURES = {
    "thickness": THICKNESS,
    "thickavg": THICKNESS,
    "volume": VOLUME,
    "grayvol": VOLUME,
    "area": "area",
    "surfavg": "area",
    "surfarea": "area",
    "suvr": SUVR,
    "thicknessstd": "thickness SD",
    "thickstd": "thickness SD",
    "meancurv": "mean curvature",
    "gauscurv": "Gaussian curvature",
    "foldind": "folding index",
    "curvind": "curvature index",
}
ST_CODE = re.compile(r"(st\d+(ta|ts|sa|cv|sv|hs))(?:_ucsffs\w*)?")
ST_MEASURES = {
    "ta": THICKNESS,
    "ts": "thickness SD",
    "sa": "area",
    "cv": VOLUME,
    "sv": VOLUME,
    "hs": "subfield volume",
}
_ENIGMA = {
    "lateral_ventricle": "latvent",
    "thalamus_proper": "thal",
    "caudate": "caud",
    "putamen": "put",
    "pallidum": "pal",
    "hippocampus": "hippo",
    "amygdala": "amyg",
    "accumbens_area": "accumb",
}
_TOTAL = re.compile(
    r"[lr]h_(meanthickness|whitesurfarea)(_\w+)?|etiv|icv|tiv|[lr](thickness|surfarea)"
    r"|(estimatedtotal|segmentedtotal)?intracranialvol|stiv|ventriclechoroidvol"
    r"|brainsegvol\w*|maskvol\w*|supratentorialvol\w*|(subcort|total)grayvol"
    r"|([lr]h)?(cortexvol|(cerebral|cortical)whitemattervol|surfaceholes)"
    r"|(summary|composite|(whole|inferior)cerebellum|eroded|meta_temporal|braak)\w*_(suvr|volume)"
    r"|summarysuvr\w*"
)


def words(name: str) -> str:
    """Lower case with one kind of gap, since R and SPSS rewrite the hyphens in column names."""
    return re.sub(r"[\s_.\-]+", "_", name.casefold()).strip("_")


@cache
def _st_codes() -> dict[str, str]:
    return {row["column"].lower(): row["atlas_name"] for row in label_table("adni_st_codes.csv")}


def is_total(column: str) -> bool:
    """Whether this is one of the whole-brain values that are written beside the regions."""
    code = ST_CODE.fullmatch(words(column))
    if code and code[1] != "st8sv":  # the fifth ventricle, which the atlas lacks
        return _st_codes().get(code[1]) == ""
    # Merging two tables gives eTIV.x and eTIV.y.
    return _TOTAL.fullmatch(re.sub(r"_([xy\d]|[cm]m3|ml|bl)$", "", words(column))) is not None


def adni_name(column: str) -> str:
    """What ADNI calls an ST code, such as Total GM, or else nothing."""
    code = ST_CODE.fullmatch(words(column))
    rows = label_table("adni_st_codes.csv") if code else []
    names = (row["adni_region"] for row in rows if code and row["column"].lower() == code[1])
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", next(names, ""))


def spellings(atlas: Atlas) -> dict[str, Region]:
    """Regions by the `words` that name them."""
    return _built_in(atlas) if atlas in (AAL, DESIKAN) else _own_names(atlas)


def _own_names(atlas: Atlas) -> dict[str, Region]:
    return {words(region.name): region for region in atlas.regions}


@cache
def _built_in(atlas: Atlas) -> dict[str, Region]:
    found = _own_names(atlas)
    for name, region in list(found.items()):
        found |= dict.fromkeys(_aal(name) if atlas is AAL else _freesurfer(name), region)
    if atlas is DESIKAN:
        found |= {code: found[words(name)] for code, name in _st_codes().items() if name}
    return found


def _aal(name: str) -> list[str]:
    names = [name, name.replace("cerebelum", "cerebellum")]
    marsbar = ("mni_{}", "mni_{}_roi", "mni_{}_roi_mat", "{}_roi")
    return names + [form.format(each) for each in names for form in marsbar]


def _freesurfer(name: str) -> list[str]:
    # FreeSurfer 7 dropped "Proper", and ADNI's PET tables close up "Brain-Stem".
    names = [name.removesuffix("_proper"), name.removeprefix("ctx_"), name.replace("n_st", "nst")]
    first, _, rest = name.partition("_")
    if first == "ctx":  # ENIGMA's L_insula would be ambiguous without its measure
        names += [f"{rest[0]}{rest[2:]}_{measure}" for measure in ("thickavg", "surfavg")]
    elif rest in _ENIGMA:
        names.append(first[0] + _ENIGMA[rest])
    elif first[0].isdigit():
        names += [f"x{name}", f"{rest}_{first}"]  # R's X3rd.Ventricle, ADNI's VENTRICLE_3RD
    return names


@cache
def spm_codes() -> dict[int, Region]:
    """AAL's regions by the numbers that SPM gives them, 2001 to 9170."""
    rows = label_table("aal116_labels.csv")
    return {int(row["spm_code"]): region for row, region in zip(rows, AAL.regions, strict=True)}
