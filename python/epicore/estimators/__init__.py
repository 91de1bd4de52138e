"""scikit-learn estimators. They need the `sklearn` extra."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("the estimators need scikit-learn; pip install 'epicore[sklearn]'")
