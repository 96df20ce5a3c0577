"""Region names as a clinician would say them."""

import re

_SIDES = {"L": "Left", "R": "Right", "lh": "Left", "rh": "Right"}

# Names that are missing here read well enough in lower case.
_AAL = {
    "Precentral": "precentral gyrus",
    "Frontal_Sup": "superior frontal gyrus",
    "Frontal_Sup_Orb": "superior frontal gyrus, orbital",
    "Frontal_Mid": "middle frontal gyrus",
    "Frontal_Mid_Orb": "middle frontal gyrus, orbital",
    "Frontal_Inf_Oper": "inferior frontal gyrus, opercular",
    "Frontal_Inf_Tri": "inferior frontal gyrus, triangular",
    "Frontal_Inf_Orb": "inferior frontal gyrus, orbital",
    "Rolandic_Oper": "Rolandic operculum",
    "Supp_Motor_Area": "supplementary motor area",
    "Olfactory": "olfactory cortex",
    "Frontal_Sup_Medial": "superior frontal gyrus, medial",
    "Frontal_Med_Orb": "superior frontal gyrus, medial orbital",
    "Rectus": "gyrus rectus",
    "Cingulum_Ant": "anterior cingulate",
    "Cingulum_Mid": "middle cingulate",
    "Cingulum_Post": "posterior cingulate",
    "ParaHippocampal": "parahippocampal gyrus",
    "Calcarine": "calcarine cortex",
    "Lingual": "lingual gyrus",
    "Occipital_Sup": "superior occipital gyrus",
    "Occipital_Mid": "middle occipital gyrus",
    "Occipital_Inf": "inferior occipital gyrus",
    "Fusiform": "fusiform gyrus",
    "Postcentral": "postcentral gyrus",
    "Parietal_Sup": "superior parietal gyrus",
    "Parietal_Inf": "inferior parietal gyrus",
    "SupraMarginal": "supramarginal gyrus",
    "Angular": "angular gyrus",
    "Heschl": "Heschl's gyrus",
    "Temporal_Sup": "superior temporal gyrus",
    "Temporal_Pole_Sup": "temporal pole, superior",
    "Temporal_Mid": "middle temporal gyrus",
    "Temporal_Pole_Mid": "temporal pole, middle",
    "Temporal_Inf": "inferior temporal gyrus",
}
_FREESURFER = {
    "bankssts": "superior temporal sulcus banks",
    "inf lat vent": "inferior lateral ventricle",
    "thalamus proper": "thalamus",
    "ventraldc": "ventral diencephalon",
    "unknown": "unlabelled cortex",
}
_RUN_TOGETHER = re.compile(
    "(caudal|rostral|anterior|posterior|middle|inferior|superior|lateral|medial|isthmus|pars"
    "|transverse|(?:frontal|temporal)(?=pole))"
)


def aal(name: str) -> str:
    stem, _, side = name.rpartition("_")
    if side not in _SIDES:
        return name.replace("_", " ")
    plain = stem.replace("Cerebelum", "cerebellum").replace("_", " ").lower()
    return f"{_SIDES[side]} {_AAL.get(stem, plain)}"


def freesurfer(name: str) -> str:
    if name.startswith("ctx-"):
        _, side, stem = name.split("-")
        words = _RUN_TOGETHER.sub(r"\1 ", stem)
        return f"{_SIDES[side]} {_FREESURFER.get(stem, words)}"
    side, _, stem = name.partition("-")
    if side in ("Left", "Right"):
        words = stem.replace("-", " ").lower()
        return f"{side} {_FREESURFER.get(words, words)}"
    if name.startswith("CC_"):
        return f"Corpus callosum, {name[3:].replace('_', '-').lower()}"
    return name.replace("-", " ")
