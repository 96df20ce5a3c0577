"""FreeSurfer's Desikan and aseg atlas, and how FreeSurfer, ENIGMA and ADNI name its regions."""

from functools import partial

from dgapp.atlases.atlas import Atlas, load_volume, regions_in, words
from dgapp.atlases.measures import st_codes
from dgapp.core.regions import Region

_REFERENCE = (
    "Desikan RS, Ségonne F, Fischl B, et al. An automated labeling system for subdividing the human"
    " cerebral cortex on MRI scans into gyral based regions of interest. NeuroImage. "
    "2006;31(3):968–980."
)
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


def freesurfer_names(region: Region) -> list[str]:
    name = words(region.name)
    # FreeSurfer 7 dropped "Proper", and ADNI's PET tables close up "Brain-Stem".
    names = [name.removesuffix("_proper"), name.removeprefix("ctx_"), name.replace("n_st", "nst")]
    first, _, rest = name.partition("_")
    if first == "ctx":  # ENIGMA's L_insula would be ambiguous without its measure
        names += [f"{rest[0]}{rest[2:]}_{measure}" for measure in ("thickavg", "surfavg")]
    elif rest in _ENIGMA:
        names.append(first[0] + _ENIGMA[rest])
    elif first[0].isdigit():
        names += [f"x{name}", f"{rest}_{first}"]  # R's X3rd.Ventricle, ADNI's VENTRICLE_3RD
    return names + [code for code, own in st_codes().items() if own == region.name]


DESIKAN = Atlas(
    "desikan",
    "Desikan + aseg",
    regions_in("dk_aseg_labels.csv", "desikan"),
    partial(load_volume, "dk_aseg_1mm.nii.gz"),
    full_name="Desikan-Killiany",
    reference=_REFERENCE,
    other_names=freesurfer_names,
    on_surface=True,
)
