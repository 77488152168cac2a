"""The feature weighting map of Fig. 5, by partial least squares (Schwartz and Davis, 2009)."""

import numpy as np
from sklearn.cross_decomposition import PLSRegression

from resight.arrays import Floats


def weighting_map(descriptors: Floats, salience: Floats) -> Floats:
    """Show which patches set the first picture apart from the others.

    PLS learns "first picture or not" from the descriptors, each weighted by its salience.

    Args:
        descriptors: pictures x rows x columns x depth.
        salience: pictures x rows x columns.

    Returns:
        rows x columns: the length of each patch's PLS weights, the largest being 1.
    """
    features = (descriptors * salience[..., None]).reshape(len(descriptors), -1)
    if np.allclose(features[0], features.mean(axis=0)):
        return np.zeros(salience.shape[1:], np.float32)
    model = PLSRegression(n_components=1, scale=False).fit(features, np.arange(len(features)) == 0)
    weights = np.linalg.norm(model.x_weights_.reshape(descriptors.shape[1:]), axis=-1)
    return np.asarray(weights / weights.max(), np.float32)
