from experiments.criteria import judged_settings
from experiments.findings import Finding
from experiments.sensitivity import sensitivity
from experiments.study import Study

QUESTION = "Which answers rest on a guess, and what should be measured next?"


def answer(study: Study) -> Finding:
    return sensitivity(study, judged_settings(study.settings)).finding
