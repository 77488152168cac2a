"""From how far each candidate stands out, to the probability that it is the person sought."""

import numpy as np
from scipy.special import expit, ndtr, ndtri, softmax

from resight.arrays import Floats

LIKELY = 0.7
"""The probability from which a person counts as found. Under a tenth of the absent reach it."""

# These are fitted on VIPeR, CUHK03 and PKU-Reid, with the person present in six searches of ten.
SLOPE = 2.17
"""The log odds that one more standard deviation of score is worth."""
# The log weight of nobody, and the power of the gallery's size that it grows by
_ABSENT, _GROWTH = 4.56, 0.78
# The likeness at which two sightings are as likely one person as two. It is lower in a gallery
# that sees each person more often.
_REPEATS, _KIN, _KIN_SLOPE = (1, 3), (0.65, 0.45), 14
_SPREAD, _SPREAD_POWER = 0.1, 0.46


def probabilities(
    scores: Floats, spread: float, likeness: Floats, repeats: float, sifted: int = 0
) -> Floats:
    """Weigh each candidate against the others, and against the person's being absent.

    Two sightings of one person are no rivals, so each candidate also has its kin's weight.

    Args:
        scores: every candidate's, in standard deviations above strangers, the best first.
        spread: that deviation. Where it is small, a score of so many of them means a little less.
        likeness: that of the first few candidates to each other.
        repeats: how often a camera sees one person, on average.
        sifted: how many more candidates there are, all below these.
    """
    slope, count = SLOPE * (spread / _SPREAD) ** _SPREAD_POWER, len(scores) + sifted
    weights, absent = slope * scores.astype(float), _ABSENT + _GROWTH * np.log(count + 2)
    # Those sifted out weigh what the lower part of a normal distribution would.
    lower = count * np.exp(slope**2 / 2) * ndtr(ndtri(sifted / count) - slope)
    shares = softmax(np.append(weights, np.log(np.exp(absent) + lower)))[:-1]
    kin = expit(_KIN_SLOPE * (likeness - np.interp(repeats, _REPEATS, _KIN)))
    np.fill_diagonal(kin, 1)
    shares[: len(kin)] = kin @ shares[: len(kin)]
    # Resembling a better match cannot make up for a poor score of one's own.
    shares[1:] = np.minimum(shares, expit(weights - absent))[1:]
    # A better score is never the less likely.
    return np.asarray(np.minimum.accumulate(shares), np.float32)
