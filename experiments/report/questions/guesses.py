from experiments.advice.criteria import judged_settings
from experiments.core.findings import Finding
from experiments.core.study import Study
from experiments.sensitivity import sensitivity

QUESTION = "Which answers rest on a guess, and what should be measured next?"


def answer(study: Study) -> Finding:
    return sensitivity(study, judged_settings(study.settings)).finding
