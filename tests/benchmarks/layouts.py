"""Made-up files in each cohort's and laboratory's layout, for so many people."""

import numpy as np
import pandas as pd
import pyreadstat

RNG = np.random.default_rng(0)
REGIONS = [f"region{j}" for j in range(100)]


def wide(people, names, id_column):
    values = RNG.normal(500, 50, (people, len(names))).round(2)
    frame = pd.DataFrame(values, [f"S{i}" for i in range(people)], names)
    return frame.reset_index(names=id_column)


def long(people, count, id_column, names_from, values_from):
    frame = wide(people, [f"G{j}" for j in range(count)], id_column)
    return frame.melt(id_column, var_name=names_from, value_name=values_from)


def saved(folder, frame):
    frame.to_csv(folder / "data.csv", index=False)
    return (folder / "data.csv",)


def somascan(folder, people):
    codes = [f"{10000 + j}-1" for j in range(7000)]
    frame = wide(people, codes, "SampleId")
    for place, (name, value) in enumerate(
        {"SampleType": "Sample", "SlideId": 1, "": ""}.items(), 1
    ):
        frame.insert(place, name, value)
    head = (
        "\t".join(["", "", "", "SeqId", *codes]) + "\nSampleId\tSampleType\tSlideId" + "\t" * 7001
    )
    rows = frame.to_csv(sep="\t", index=False, header=False)
    (folder / "data.adat").write_text(f"^HEADER\n^TABLE_BEGIN\n{head}\n{rows}")
    return (folder / "data.adat",)


def nulisa(folder, people):
    return saved(folder, long(people, 220, "SampleName", "Target", "NPQ").assign(SampleQC="PASS"))


def simoa(folder, people):
    return saved(folder, pd.concat([long(people, 4, "Sample Barcode", "Plex", "Mean Conc.")] * 2))


def msd(folder, people):
    return saved(folder, long(people, 40, "Sample", "Assay", "Calc. Conc. Mean"))


def ppmi(folder, people):
    return saved(folder, long(people, 100, "PATNO", "TESTNAME", "TESTVALUE"))


def maxquant(folder, people):
    frame = wide(4000, [f"LFQ intensity S{i}" for i in range(people)], "Protein IDs")
    return saved(folder, frame)


def nacc(folder, people):
    return saved(folder, wide(people, REGIONS, "NACCID"))


def uk_biobank(folder, people):
    return saved(folder, wide(people, [f"p{25000 + j}_i2" for j in range(100)], "eid"))


def redcap(folder, people):
    return saved(folder, wide(people, REGIONS, "record_id").assign(redcap_event_name="baseline"))


def stata(folder, people):
    wide(people, REGIONS, "id").to_stata(folder / "data.dta", write_index=False)
    return (folder / "data.dta",)


def sas(folder, people):
    pyreadstat.write_xport(wide(people, REGIONS, "id"), folder / "data.xpt")
    return (folder / "data.xpt",)


def traw(folder, people):
    lines = ["CHR SNP (C)M POS COUNTED ALT " + " ".join(f"0_S{i}" for i in range(people))]
    lines += [f"1 rs{j} 0 {j + 1} A G" + " 1" * people for j in range(5000)]
    (folder / "data.traw").write_text("\n".join(lines) + "\n")
    return folder / "data.traw", "rs4999"


def in_folders(folder, people, place, text):
    for i in range(people):
        file = folder / place.format(i)
        file.parent.mkdir(parents=True)
        file.write_text(text)
    return (folder,)


STATS = "# ColHeaders StructName Volume_mm3\n" + "".join(f"{name} 5.5\n" for name in REGIONS)


def fastsurfer(folder, people):
    return in_folders(folder, people, "S{}/stats/aseg+DKT.stats", STATS)


def clinica(folder, people):
    place = (
        "subjects/sub-{0}/ses-M00/t1/freesurfer_cross_sectional/sub-{0}_ses-M00/stats/aseg.stats"
    )
    return in_folders(folder, people, place, STATS)


def petsurfer(folder, people):
    text = "".join(f"1 1 {name} cortex 10 1.0 1.5 0.1\n" for name in REGIONS)
    return in_folders(folder, people, "S{}/gtmpvc.output/gtm.stats.dat", text)


# By the usual number of people.
LAYOUTS = {somascan: 100, maxquant: 100, nulisa: 500, simoa: 1000, msd: 500, ppmi: 1000}
LAYOUTS |= {nacc: 5000, uk_biobank: 5000, redcap: 1000, stata: 1000, sas: 1000, traw: 1000}
LAYOUTS |= {fastsurfer: 200, clinica: 200, petsurfer: 200}
