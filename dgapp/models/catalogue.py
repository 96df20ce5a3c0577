"""The list of methods."""

from dgapp.crossval.model import Model
from dgapp.models.canonical.dscca import DSCCA_AND_BASELINES
from dgapp.models.regression.dgmm import DGMM_AND_BASELINES
from dgapp.models.regression.joint import JOINT_MODELS

_MODELS: tuple[Model, ...] = (
    *DGMM_AND_BASELINES,
    *JOINT_MODELS,
    *DSCCA_AND_BASELINES,
)
MODELS = {model.key: model for model in _MODELS}


def alternatives(chosen: Model, blocks: int) -> list[Model]:
    """Return the models that could take its place in a study of so many blocks, itself included."""
    return [model for model in _MODELS if model.is_alternative_to(chosen, blocks)]


def baselines(chosen: Model, blocks: int) -> list[Model]:
    """Return the models that run when it is compared, itself included."""
    return [model for model in alternatives(chosen, blocks) if model.is_baseline_of(chosen)]
