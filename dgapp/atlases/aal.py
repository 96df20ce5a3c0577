"""The AAL atlas, and how SPM and MarsBaR name its regions."""

import re
from functools import partial

from dgapp.atlases.atlas import Atlas, label_table, load_volume, regions_in, words
from dgapp.core.regions import Region

_REFERENCE = (
    "Tzourio-Mazoyer N, Landeau B, Papathanassiou D, et al. Automated anatomical labeling of "
    "activations in SPM using a macroscopic anatomical parcellation of the MNI MRI single-subject "
    "brain. NeuroImage. 2002;15(1):273–289."
)


def spm_names(region: Region) -> list[str]:
    name = words(region.name)
    names = [re.sub("cerebell?um", spelling, name) for spelling in ("cerebelum", "cerebellum")]
    marsbar = ("mni_{}", "mni_{}_roi", "mni_{}_roi_mat", "{}_roi")
    return names + [form.format(each) for each in names for form in marsbar]


_REGIONS = regions_in("aal116_labels.csv", "aal")
_SPM_CODES = [int(row["spm_code"]) for row in label_table("aal116_labels.csv")]  # 2001 to 9170

AAL = Atlas(
    "aal",
    "AAL",
    _REGIONS,
    partial(load_volume, "aal116_2mm.nii.gz"),
    template_title="Colin27",
    full_name="automated anatomical labelling (AAL)",
    reference=_REFERENCE,
    other_names=spm_names,
    editions={
        "aal90": ("AAL, 90 regions", 90),
        "aal116": ("AAL with cerebellum, 116 regions", 116),
    },
    codes=dict(zip(_SPM_CODES, _REGIONS, strict=True)),
)
