"""The data files of a simulated cohort, from which `make.py` writes its projects."""

import gzip

import nibabel as nib
import numpy as np
import pandas as pd

AAL = ["Hippocampus_L", "Hippocampus_R", "Amygdala_L", "Precuneus_L", "Insula_R"]
DESIKAN = ["entorhinal", "fusiform", "precuneus"]
PROTEINS = ["APOE", "CLU", "TREM2", "NfL", "GFAP"]
VARIANTS = [("rs429358", 19, 44908684, "T", "C"), ("rs11136000", 8, 27607002, "C", "T")]
OWN_REGIONS = ["Front_L", "Front_R", "Middle_L", "Middle_R", "Back_L", "Back_R", "Base"]


class Cohort:
    def __init__(self, folder, size, seed):
        self.folder, self.size, self.rng = folder, size, np.random.default_rng(seed)
        self.ids = np.array([f"simulated-{seed}{i:02}" for i in range(size)])
        self.stage = np.arange(size) % 3
        self.copies = self.rng.binomial(2, 0.25 + 0.15 * self.stage)
        self.other_copies = self.rng.binomial(2, 0.35, size)
        self.age = self.rng.normal(70 + self.stage, 6).round(1)
        self.site = np.arange(size) // 3 % 3
        self.burden = 1.2 * self.copies + 0.6 * self.stage + self.rng.normal(0, 0.5, size)

    def write(self):
        self.folder.mkdir(exist_ok=True)
        self.write_people()
        self.write_genetics()
        self.write_scans()
        self.write_proteins()
        self.write_western_table()
        self.write_images()

    def measures(self, names, mean, spread):
        """The first two fall with the burden of disease, and all vary with age and site."""
        z = self.rng.normal(size=(self.size, len(names)))
        z[:, :2] -= self.burden[:, None] * [1.2, 0.7]
        z += (0.03 * (70 - self.age) + 0.4 * self.site)[:, None]
        return pd.DataFrame({"RID": self.ids}).join(
            pd.DataFrame((mean + spread * z).round(3), columns=names)
        )

    def dates(self, most_days):
        days = 7 * np.arange(self.size) + self.rng.integers(most_days, size=self.size)
        return (np.datetime64("2020-01-06") + days).astype(str)

    def save(self, table, name, **options):
        table.to_csv(self.folder / name, index=False, **{"lineterminator": "\n"} | options)

    def write_people(self):
        number = np.arange(self.size)
        diagnosis = np.array(["CN", "EMCI", "AD"])[self.stage]
        diagnosis[1::6], diagnosis[-1] = "LMCI", "FTD"
        people = {
            "RID": self.ids,
            "DX": diagnosis,
            "EXAMDATE": self.dates(1),
            "AGE": self.age,
            "SEX": self.rng.integers(1, 3, self.size),
            "MMSE": np.where(number == 4, -4, 29 - 3 * self.stage - number % 2),
            "Centre": np.array(["Umeå", "Köln", "Lyon"])[self.site],
            "Kin": [f"K{i // 2}" if i < 12 else "" for i in number],
            "APOE": np.array(["E3/E3", "E3/E4", "E4/E4"])[self.copies],
            "Memory": (10 - 2 * self.burden).round(2),
        }
        self.save(pd.DataFrame(people), "people.csv")

    def write_genetics(self):
        counts = (self.copies, self.other_copies)
        lines = [
            "##fileformat=VCFv4.2",
            "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *self.ids]),
        ]
        bim, bed = "", b"\x6c\x1b\x01"
        for (name, chromosome, place, ref, alt), copies in zip(VARIANTS, counts, strict=True):
            dosages = np.abs(copies - self.rng.uniform(0, 0.2, self.size))
            calls = np.array(["0/0", "0/1", "1/1"])[copies]
            cells = [f"{call}:{dosage:.2f}" for call, dosage in zip(calls, dosages, strict=True)]
            cells[7] = "./.:."
            start = f"{chromosome}\t{place}\t{name}\t{ref}\t{alt}\t.\tPASS\t.\tGT:DS"
            lines.append("\t".join([start, *cells]))
            bim += f"{chromosome}\t{name}\t0\t{place}\t{alt}\t{ref}\n"
            # PLINK packs four people into a byte, the first in its lowest two bits.
            packed = np.array([0b11, 0b10, 0b00])[copies].reshape(-1, 4) @ [1, 4, 16, 64]
            bed += bytes(packed.tolist())
        files = {
            "genes.vcf.gz": gzip.compress("\n".join([*lines, ""]).encode(), mtime=0),
            "genes.bed": bed,
            "genes.bim": bim.encode(),
            "genes.fam": "".join(f"0 {person} 0 0 0 -9\n" for person in self.ids).encode(),
        }
        for name, content in files.items():
            (self.folder / name).write_bytes(content)

    def write_scans(self):
        volumes = self.measures([*AAL, "Scratch"], 4000, 200)
        volumes = volumes.rename(columns={"Hippocampus_R": "hc2"}).astype(object)
        volumes.loc[[3, 20], "Amygdala_L"] = "failed"
        volumes.loc[11, "Hippocampus_L"] = None
        volumes["eTIV"] = self.rng.normal(1500, 100, self.size).round()
        volumes["SCANDATE"] = self.dates(450)
        volumes.loc[self.size, ["RID", "eTIV"]] = "Mean", volumes["eTIV"].mean().round()
        table = volumes.to_csv(index=False, lineterminator="\n")
        (self.folder / "volumes.csv").write_bytes(f"Simulated volumes\n\n{table}".encode())

        # Two visits and two tracers, with one scan that was repeated and one that failed.
        scans = [
            self.measures(AAL[:4], 1.3, 0.05).assign(Wave=wave, TRACER=tracer, QC="Pass")
            for wave, tracer in (("bl", "FDG"), ("m12", "FDG"), ("m12", "FBP"), ("m12", "FDG"))
        ]
        scans[1].loc[5, "QC"] = "Fail"
        scans[3] = scans[3][:1]
        self.save(pd.concat(scans).rename(columns={"RID": "Who"}), "pet.csv")

        for side in ("lh", "rh"):
            names = [f"{side}_{name}_{kind}" for kind in ("thickness", "area") for name in DESIKAN]
            table = self.measures(names, 2.8, 0.1)
            if side == "lh":
                self.save(table, "left.tsv", sep="\t")
                continue
            with pd.ExcelWriter(self.folder / "right.xlsx") as book:
                self.measures(names, 2.6, 0.1).to_excel(book, sheet_name="Pilot", index=False)
                table.to_excel(book, sheet_name="MRI", index=False)

    def write_proteins(self):
        tubes = [f"tube{i:03}" for i in self.rng.permutation(self.size)]
        self.save(pd.DataFrame({"SampleID": tubes, "RID": self.ids}), "samples.csv")
        wide = self.measures(PROTEINS, 12, 1).drop(columns="RID").assign(SampleID=tubes)
        long = wide.melt("SampleID", var_name="Protein", value_name="Level").astype(object)
        long.loc[9, "Level"] = "<0.5"
        long["Date"] = np.where(long["SampleID"] == tubes[6], "last spring", "2021-03-31")
        self.save(long.drop(index=[17, 2 * self.size + 1]), "proteins.csv")

    def write_western_table(self):
        """As Excel saves it in France: Windows-1252, semicolons and decimal commas."""
        table = self.measures(["Protéine (µg/L)", "Cœur – débit", "Fer (µmol/L)"], 20, 1.5)
        table["État"] = np.array(["Témoin", "Léger", "Démence"])[self.stage]
        table["Âge"] = self.age
        table["Études"] = self.rng.choice(["lycée", "université"], self.size)
        options = {"sep": ";", "decimal": ",", "encoding": "cp1252", "lineterminator": "\r\n"}
        self.save(table, "windows-1252.csv", **options)

    def write_images(self):
        (self.folder / "images").mkdir(exist_ok=True)
        labels, affine = _own_atlas(12, (16, 19, 16))
        self.save_image("atlas.nii.gz", labels, affine)
        self.save_image("reference.nii.gz", (labels == 7).astype(np.uint8), affine)
        self.save(pd.DataFrame({"index": range(1, 8), "name": OWN_REGIONS}), "atlas.csv")
        levels = self.measures(OWN_REGIONS, 150, 6).set_index("RID").round()
        for person, row in levels.iterrows():
            if person == self.ids[2]:  # on SPM's grid, and with no word on left and right
                grid, placed = _own_atlas(2, (91, 109, 91))[0], None
            else:
                grid, placed = labels, affine
            voxels = np.array([0, *row], dtype=np.uint8)[grid]
            self.save_image(f"images/{person}_FDG.nii.gz", voxels, placed)
        self.save_image(f"images/{self.ids[0]}_T1.nii.gz", labels, affine)

    def save_image(self, name, voxels, affine):
        image = nib.Nifti1Image(voxels, affine)
        if affine is None:
            image.header.set_zooms((2, 2, 2))
        (self.folder / name).write_bytes(gzip.compress(image.to_bytes(), mtime=0))


def _own_atlas(spacing, shape):
    """An ellipsoid inside the template's brain, cut into seven regions, and its affine."""
    affine = nib.affines.from_matvec(spacing * np.eye(3), [-90, -126, -72])
    places = nib.affines.apply_affine(affine, np.moveaxis(np.indices(shape), 0, -1))
    x, y, z = np.moveaxis(places, -1, 0)
    labels = np.where(z < -25, 7, 1 + (x > 0) + 2 * (y < 10) + 2 * (y < -45))
    inside = (x / 64) ** 2 + ((y + 18) / 82) ** 2 + ((z - 10) / 62) ** 2 < 1
    return (labels * inside).astype(np.uint8), affine
