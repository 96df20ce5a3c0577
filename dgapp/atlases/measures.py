"""How FreeSurfer, ENIGMA and ADNI write the names of measures and of whole-brain totals."""

import re
from functools import cache

from dgapp.atlases.atlas import label_table, words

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
_TOTAL = re.compile(
    r"[lr]h_(meanthickness|whitesurfarea)(_\w+)?|etiv|icv|tiv|[lr](thickness|surfarea)"
    r"|(estimatedtotal|segmentedtotal)?intracranialvol|stiv|ventriclechoroidvol"
    r"|brainsegvol\w*|maskvol\w*|supratentorialvol\w*|(subcort|total)grayvol"
    r"|([lr]h)?(cortexvol|(cerebral|cortical)whitemattervol|surfaceholes)"
    r"|(summary|composite|(whole|inferior)cerebellum|eroded|meta_temporal|braak)\w*_(suvr|volume)"
    r"|summarysuvr\w*"
)


@cache
def st_codes() -> dict[str, str]:
    return {row["column"].lower(): row["atlas_name"] for row in label_table("adni_st_codes.csv")}


def is_total(column: str) -> bool:
    """Return whether this is one of the whole-brain values that are written beside the regions."""
    code = ST_CODE.fullmatch(words(column))
    if code and code[1] != "st8sv":  # the fifth ventricle, which the atlas lacks
        return st_codes().get(code[1]) == ""
    # Merging two tables gives eTIV.x and eTIV.y.
    return _TOTAL.fullmatch(re.sub(r"_([xy\d]|[cm]m3|ml|bl)$", "", words(column))) is not None


def adni_name(column: str) -> str:
    """Return what ADNI calls an ST code, such as Total GM, or else nothing."""
    code = ST_CODE.fullmatch(words(column))
    rows = label_table("adni_st_codes.csv") if code else []
    names = (row["adni_region"] for row in rows if code and row["column"].lower() == code[1])
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", next(names, ""))
