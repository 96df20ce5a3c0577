"""dgapp beside its peers, and beside itself: python -m tests.benchmarks.speed [ROW ...]

It needs Linux, uv, and `Rscript` with PMA, lme4, survival and glmnet. The rows `cores`, `features`
and `run...` use every core, and the rest one thread. Together they take about 30 minutes.
"""

import sys

from dgapp.core.blas import one_blas_thread
from tests.benchmarks.speed import (
    analyses,
    association,
    commands,
    features,
    grids,
    images,
    over_time,
    panel,
)

ROWS = {
    "grid": grids.dgmm,
    "lasso": grids.lasso,
    "cca": analyses.cca,
    "association": association.proteins,
    "over-time": over_time.beside_r,
    "run-over-time": over_time.large,
    "panel": panel.nested,
    "panel-by-group-lasso": panel.by_group_lasso,
    "people": analyses.people,
    "gaps": analyses.gaps,
    "cores": analyses.cores,
    "run": commands.usual,
    "run-permutations": commands.permutations,
    "run-proteins": commands.proteins,
    "run-change": over_time.command_beside_r,
    "run-several": commands.several,
    "run-questions": commands.questions,
    "run-biobank": commands.biobank,
    "features": features.each,
    "images": images.means,
}

if __name__ == "__main__":
    with one_blas_thread():
        for name in sys.argv[1:] or ROWS:
            for line in ROWS[name]():
                print(f"{name}: {line}", flush=True)
