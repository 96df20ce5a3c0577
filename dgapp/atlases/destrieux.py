"""FreeSurfer's Destrieux atlas (aparc.a2009s), with the same aseg structures as Desikan's."""

from functools import partial

from dgapp.atlases.atlas import Atlas, load_volume, regions_in
from dgapp.atlases.desikan import freesurfer_names
from dgapp.core.regions import Region


def _other_names(region: Region) -> list[str]:
    """FreeSurfer 6 writes G&S where others write G_and_S, and R turns that into G.S."""
    names = freesurfer_names(region)
    return [name.replace("_and_", mark) for name in names for mark in ("_and_", "&", "_")]


DESTRIEUX = Atlas(
    "destrieux",
    "Destrieux + aseg",
    regions_in("destrieux_aseg_labels.csv", "destrieux"),
    partial(load_volume, "destrieux_aseg_1mm.nii.gz"),
    full_name="Destrieux",
    reference=(
        "Destrieux C, Fischl B, Dale A, Halgren E. Automatic parcellation of human cortical gyri "
        "and sulci using standard anatomical nomenclature. NeuroImage. 2010;53(1):1–15."
    ),
    other_names=_other_names,
)
