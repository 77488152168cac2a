"""Measuring the methods on labelled data sets."""

from resight.evaluation.results import Evaluation, MethodResult
from resight.evaluation.run import evaluate

__all__ = ["Evaluation", "MethodResult", "evaluate"]
