"""AAL3, which cuts AAL's frontal lobe anew and adds thalamic and brainstem nuclei."""

from functools import partial

from dgapp.atlases.aal import spm_names
from dgapp.atlases.atlas import Atlas, load_volume, regions_in

AAL3 = Atlas(
    "aal3",
    "AAL3",
    regions_in("aal3_labels.csv", "aal3"),
    partial(load_volume, "aal3_1mm.nii.gz"),
    template_title="Colin27",
    full_name="automated anatomical labelling 3 (AAL3)",
    reference=(
        "Rolls ET, Huang CC, Lin CP, Feng J, Joliot M. Automated anatomical labelling atlas 3. "
        "NeuroImage. 2020;206:116189."
    ),
    other_names=spm_names,
)
