"""Made-up people in the layouts of ADNI's tables. None of it comes from ADNI."""

import numpy as np
import pandas as pd

from dgapp.atlases.atlas import label_table

STAGES = ("CN", "MCI", "Dementia")
PET_REGIONS = ("PRECUNEUS", "CUNEUS", "INSULA", "FUSIFORM", "LINGUAL")
FILES = ("DXSUM", "PTDEMOG", "APOERES", "UCSFFSX7", "UCBERKELEY_AMY_6MM")


class Adni:
    """The true baseline values are attributes. Every other row holds something else.

    Person 0 has no baseline MRI, 1 only a failed one, 2 the other tracer and 3 no genotype.
    """

    def __init__(self, folder, n=100):
        self.folder, self.rng = folder, np.random.default_rng(0)
        rng = self.rng
        self.rids = np.array([*range(21, 20 + n), 10_007])
        self.stage = np.arange(n) % 3
        self.e4 = rng.binomial(2, 0.2 + 0.15 * self.stage)
        self.dates = pd.Timestamp("2011-01-20") + pd.to_timedelta(9 * np.arange(n), "D")
        self.births = pd.to_datetime(
            {"year": rng.integers(1925, 1950, n), "month": rng.integers(1, 13, n), "day": 15}
        )
        self.codes = [row["column"] for row in label_table("adni_st_codes.csv")]
        scale = np.array([{"TA": 2.5, "TS": 0.6}.get(code[-2:], 4000) for code in self.codes])
        scale[self.codes.index("ST10CV")] = 1.5e6
        self.mri = pd.DataFrame(scale * rng.normal(1, 0.05, (n, len(scale))), columns=self.codes)
        self.mri["ST29SV"] -= 450 * self.e4 + 200 * self.stage
        self.mri = self.mri.round(3)
        names = [f"CTX_{side}_{name}" for name in PET_REGIONS for side in ("LH", "RH")]
        names += ["LEFT_HIPPOCAMPUS", "RIGHT_HIPPOCAMPUS", "BRAINSTEM", "VENTRICLE_3RD"]
        values = rng.normal(1.1, 0.1, (n, len(names))).round(3)
        self.pet = pd.DataFrame(values, columns=[f"{name}_SUVR" for name in names])
        frames = self._diagnoses(), self._people(), self._apoe(), self._scans(), self._amyloid()
        self.tables = dict(zip(FILES, frames, strict=True))

    def write(self):
        for name, frame in self.tables.items():
            frame.sample(frac=1, random_state=0).to_csv(self.path(name), index=False)
        return self

    def path(self, name):
        return self.folder / f"{name}_01Jan2025.csv"

    def _rows(self, visit, days, date="EXAMDATE", **columns):
        return pd.DataFrame(
            {
                "PHASE": "ADNI2",
                "ID": self.rng.permutation(len(self.rids)) + 21,
                "PTID": [f"{rid % 7 + 2:03}_S_{rid:04}" for rid in self.rids],
                "RID": self.rids,
                "VISCODE": "init",
                "VISCODE2": visit,
                date: (self.dates + pd.Timedelta(days=days)).strftime("%Y-%m-%d"),
                "SITEID": self.rids % 7,
            }
            | columns
        )

    def _diagnoses(self):
        def visit(code, days, stage):
            book = np.arange(len(stage)) // 3 % 3  # each phase has a column of its own
            return self._rows(
                code,
                days,
                DXCURREN=np.where(book == 0, stage + 1, np.nan),
                DXCHANGE=np.where(book == 1, np.array([7, 4, 5])[stage], np.nan),
                DIAGNOSIS=np.where(book == 2, stage + 1, np.nan),
                DXNORM=-4,
            )

        other = (self.stage + 1) % 3
        return pd.concat(
            [visit("sc", -30, other), visit("bl", 0, self.stage), visit("m12", 365, other)]
        )

    def _people(self):
        first = self._rows(
            "sc",
            -30,
            "VISDATE",
            PTGENDER=self.rids % 2 + 1,
            PTDOB=self.births.dt.strftime("%m/%Y"),
            PTDOBYY=self.births.dt.strftime("%Y-01-01"),
            PTHAND=self.rids % 9 // 8 + 1,
            PTEDUCAT=self.rids % 9 + 12,
        )
        later = first[:20].assign(VISCODE2="m60", VISDATE="2020-01-01", PTGENDER=-4, PTEDUCAT=-1)
        return pd.concat([first, later])

    def _apoe(self):
        frame = self._rows("sc", -30, "APTESTDT", GENOTYPE=np.array(["3/3", "3/4", "4/4"])[self.e4])
        frame.loc[5:20, "VISCODE2"] = "m06"
        return frame.drop(index=3)

    def _scans(self):
        def scan(visit, days, factor, qc="Pass", kind="Non-Accelerated T1"):
            about = {"IMAGEUID": self.rids + 1000 * days, "FIELD_STRENGTH": "3T", "IMAGETYPE": kind}
            rows = self._rows(visit, days, **about, STATUS="complete", OVERALLQC=qc, TEMPQC="Pass")
            return pd.concat([rows, self.mri * factor], axis=1)

        baseline = scan("sc", -20, 1)
        baseline.loc[50:, "VISCODE2"] = "scmri"
        return pd.concat(
            [
                baseline[2:],
                scan("sc", -25, 2, qc="Fail")[1:10],
                scan("sc", -20, 3, kind="Accelerated T1")[10:30],
                scan("m12", 360, 4),
            ]
        )

    def _amyloid(self):
        def scan(visit, days, factor):
            rows = self._rows(
                visit,
                days,
                "SCANDATE",
                qc_flag=2,
                TRACER="FBP",
                AMYLOID_STATUS=self.stage // 2,
                CENTILOIDS=np.arange(len(self.rids)) - 10,
                SUMMARY_SUVR=self.pet.mean(axis=1),
                WHOLECEREBELLUM_SUVR=1,
                CTX_PRECUNEUS_SUVR=self.pet.iloc[:, :2].mean(axis=1),
                HIPPOCAMPUS_SUVR=self.pet.iloc[:, -4:-2].mean(axis=1),
            )
            volumes = (self.pet * 5000).rename(columns=lambda name: name.replace("SUVR", "VOLUME"))
            return pd.concat([rows, self.pet * factor, volumes], axis=1)

        baseline = scan("bl", 12, 1)
        baseline.loc[2, "TRACER"] = "FBB"
        return pd.concat([baseline, scan("m24", 730, 2)])

    def study(self, participants="", mri="", pet='keep = { TRACER = "FBP" }'):
        dxsum, demographics, apoe, scans, amyloid = (self.path(name).name for name in FILES)
        text = f"""
[participants]
files = ["{dxsum}", "{demographics}"]
diagnosis = "DIAGNOSIS"
covariates = ["AGE", "PTGENDER", "PTEDUCAT"]
{participants}
[target]
file = "{apoe}"
column = "GENOTYPE"
[[block]]
name = "Volume"
file = "{scans}"
measure = "volume"
covariates = ["ST10CV"]
{mri}
[[block]]
name = "Amyloid"
file = "{amyloid}"
measure = "SUVR"
{pet}
[analysis]
method = "dgmm"
"""
        (self.write().folder / "study.toml").write_text(text)
        return self.folder / "study.toml"
