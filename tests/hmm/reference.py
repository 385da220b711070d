"""Random models, and every answer found by listing all the paths, in logarithms."""

from itertools import product

import numpy as np
from scipy.special import logsumexp

from course_utils import hmm


def log(values):
    with np.errstate(divide="ignore"):
        return np.log(values)


def random_model(rng, states, symbols=4, rare=()):
    """About a third of each table named in `rare` is replaced by picks from the values given."""
    tables = {}
    shapes = {"start": states, "transition": (states, states), "emission": (states, symbols)}
    for name, shape in shapes.items():
        table = rng.exponential(size=shape)
        if name in rare:
            replaced = (rng.random(shape) < 0.4) & (table < table.max(axis=-1, keepdims=True))
            table = np.where(replaced, rng.choice(rare[name], shape), table)
        tables[name] = table / table.sum(axis=-1, keepdims=True)
    return hmm.HMM(**tables)


def everywhere(*values):
    return dict.fromkeys(("start", "transition", "emission"), values)


def output_logs(model, observations):
    unseen = np.zeros(len(model.states))
    return np.array([unseen if o is None else log(model.emission[:, o]) for o in observations])


class Listing:
    def __init__(self, start, transition, outputs):
        self.N, self.K = outputs.shape
        self.start, self.transition, self.outputs = log(start), log(transition), outputs
        self.paths, self.scores = self.listed(self.start, outputs)
        self.log_likelihood = logsumexp(self.scores)

    def listed(self, start, outputs):
        paths = np.array(list(product(range(self.K), repeat=len(outputs))))
        moves = self.transition[paths[:, :-1], paths[:, 1:]].sum(axis=1)
        return paths, start[paths[:, 0]] + moves + outputs[range(len(outputs)), paths].sum(axis=1)

    def by_last_state(self, combine):
        prefixes = [self.listed(self.start, self.outputs[: t + 1])[1] for t in range(self.N)]
        return np.array([combine(scores.reshape(-1, self.K), axis=0) for scores in prefixes])

    def log_alpha(self):
        return self.by_last_state(logsumexp)

    def log_delta(self):
        return self.by_last_state(np.max)

    def log_beta(self):
        beta = np.zeros((self.N, self.K))
        for t, i in product(range(self.N - 1), range(self.K)):
            beta[t, i] = logsumexp(self.listed(self.transition[i], self.outputs[t + 1 :])[1])
        return beta

    def filtered(self):
        alpha = self.log_alpha()
        return np.exp(alpha - logsumexp(alpha, axis=1, keepdims=True))

    def weights(self):
        return np.exp(self.scores - self.log_likelihood)

    def posterior(self):
        return np.array([np.bincount(h, self.weights(), self.K) for h in self.paths.T])

    def pairwise(self):
        pairs = self.paths[:, :-1] * self.K + self.paths[:, 1:]
        sums = [np.bincount(pair, self.weights(), self.K**2) for pair in pairs.T]
        return np.reshape(sums, (-1, self.K, self.K))

    def score(self, path):
        return self.scores[np.ravel_multi_index(path, [self.K] * self.N)]


def listing(model, observations):
    return Listing(model.start, model.transition, output_logs(model, observations))
