"""scikit-learn estimators. They need the `sklearn` extra."""

from epicore.estimators.mdr import MDRClassifier

__all__ = ["MDRClassifier"]
