"""The works that a methods paragraph may cite."""

_WORKS = {
    "dgmm": "Hao X, Yao X, Yan J, Risacher SL, Saykin AJ, Zhang D, Shen L. Identifying multimodal "
    "intermediate phenotypes between genetic risk factors and disease status in Alzheimer's "
    "disease. Neuroinformatics. 2016;14(4):439–452.",
    "dscca": "Yan J, Risacher SL, Nho K, Saykin AJ, Shen L. Identification of discriminative "
    "imaging proteomics associations in Alzheimer's disease via a novel sparse correlation model. "
    "Pacific Symposium on Biocomputing. 2017;22:94–104.",
    "pma": "Witten DM, Tibshirani R, Hastie T. A penalized matrix decomposition, with applications "
    "to sparse principal components and canonical correlation analysis. Biostatistics. "
    "2009;10(3):515–534.",
    "residuals": "Freedman D, Lane D. A nonstochastic interpretation of reported significance "
    "levels. Journal of Business & Economic Statistics. 1983;1(4):292–298.",
    "studentised": "DiCiccio CJ, Romano JP. Robust permutation tests for correlation and "
    "regression coefficients. Journal of the American Statistical Association. "
    "2017;112(519):1211–1220.",
    "combat": "Johnson WE, Li C, Rabinovic A. Adjusting batch effects in microarray expression "
    "data using empirical Bayes methods. Biostatistics. 2007;8(1):118–127.",
    "stability": "Shah RD, Samworth RJ. Variable selection with error control: another look at "
    "stability selection. Journal of the Royal Statistical Society B. 2013;75(1):55–80.",
    "aal": "Tzourio-Mazoyer N, Landeau B, Papathanassiou D, et al. Automated anatomical labeling "
    "of activations in SPM using a macroscopic anatomical parcellation of the MNI MRI "
    "single-subject brain. NeuroImage. 2002;15(1):273–289.",
    "desikan": "Desikan RS, Ségonne F, Fischl B, et al. An automated labeling system for "
    "subdividing the human cerebral cortex on MRI scans into gyral based regions of interest. "
    "NeuroImage. 2006;31(3):968–980.",
    "string": "Szklarczyk D, Kirsch R, Koutrouli M, et al. The STRING database in 2023: "
    "protein–protein association networks and functional enrichment analyses for any sequenced "
    "genome of interest. Nucleic Acids Research. 2023;51(D1):D638–D646.",
}


class Citations:
    """Numbers the works in the order in which they are first cited."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, work: str) -> str:
        return f"[{self._numbers.setdefault(work, len(self._numbers) + 1)}]"

    @property
    def references(self) -> list[str]:
        return [f"[{number}] {_WORKS[work]}" for work, number in self._numbers.items()]
