"""Measuring the methods on labelled data sets."""

from resight.evaluation.run import Evaluation, MethodResult, evaluate

__all__ = ["Evaluation", "MethodResult", "evaluate"]
