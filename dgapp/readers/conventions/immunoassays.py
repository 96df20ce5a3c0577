"""The long exports of NULISA, Simoa and MSD, which differ only in their columns' names."""

from dgapp.readers.conventions.laboratory import LaboratoryExport


class Nulisa(LaboratoryExport):
    maker, has_quality_flags, flags = "NULISA", True, ("sampleqc", "targetqc")
    signs = id_column, names_from, values_from = "samplename", "target", "npq"


class Simoa(LaboratoryExport):
    """A run history has a row for each replicate, and each repeats their mean."""

    maker = "Simoa"
    signs = id_column, names_from, values_from = "samplebarcode", "plex", "meanconc"


class Msd(LaboratoryExport):
    """Its column Mean is the light signal, and not the concentration."""

    maker, kinds = "MSD", "samplegroup"
    signs = id_column, names_from, values_from = "sample", "assay", "calcconcmean"
