"""A neural network small enough to train in a browser, with its gradient written out in NumPy.

`rows` holds a window in each row: its inputs and one more token. In the shapes, N is the number
of targets in all the rows, W the width and V the size of the vocabulary. Matrix products are
written with `np.einsum`, because in a browser that is faster than `@`.
"""

import numpy as np

Arrays = dict[str, np.ndarray]


def _context(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each target, the last token and the one before it. A row's first token serves twice."""
    return rows[:, :-1].ravel(), np.hstack([rows[:, :1], rows[:, :-2]]).ravel()


class TinyNet:
    """Predicts each token from the two before it."""

    def __init__(self, vocab_size: int, seed: int, width: int = 16) -> None:
        rng = np.random.default_rng(seed)
        self.weights = {
            "last": 0.3 * rng.standard_normal((vocab_size, width), np.float32),
            "before": 0.3 * rng.standard_normal((vocab_size, width), np.float32),
            # Small weights give logits near 0, so the untrained model has no favourite token.
            "to_logits": 0.02 * rng.standard_normal((width, vocab_size), np.float32),
            "bias": np.zeros(vocab_size, np.float32),
        }

    def _forward(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        last, before = _context(rows)
        state = np.tanh(self.weights["last"][last] + self.weights["before"][before])  # (N, W)
        logits = np.einsum("nw,wv->nv", state, self.weights["to_logits"]) + self.weights["bias"]
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))  # (N, V)
        return state, chances / chances.sum(axis=1, keepdims=True)

    def target_chances(self, rows: np.ndarray) -> np.ndarray:
        """The probability that the model gives to each target."""
        _, chances = self._forward(rows)
        return chances[np.arange(len(chances)), rows[:, 1:].ravel()]

    def loss(self, rows: np.ndarray) -> float:
        """The cross entropy. This model's logits stay too close together to underflow."""
        return float(-np.log(self.target_chances(rows)).mean())

    def loss_and_gradients(self, rows: np.ndarray) -> tuple[float, Arrays]:
        """Follow `_forward` backwards. Each `d_x` says how the loss changes as `x` grows."""
        state, chances = self._forward(rows)
        at_targets = np.arange(len(chances)), rows[:, 1:].ravel()
        d_logits = chances / len(chances)  # a higher logit raises the loss ...
        d_logits[at_targets] -= 1 / len(chances)  # ... unless it is the target's
        d_state = np.einsum("nv,wv->nw", d_logits, self.weights["to_logits"])
        d_sum = d_state * (1 - state**2)  # the slope of tanh
        gradients = {
            "to_logits": np.einsum("nw,nv->wv", state, d_logits),
            "bias": d_logits.sum(axis=0),
        }
        for name, tokens in zip(["last", "before"], _context(rows)):
            gradients[name] = np.zeros_like(self.weights[name])
            np.add.at(gradients[name], tokens, d_sum)  # `+=` would count a repeated token once
        return float(-np.log(chances[at_targets]).mean()), gradients


class Adam:
    """Moves each weight against the mean of its recent gradients, divided by their usual size."""

    def __init__(self, weights: Arrays, lr: float) -> None:
        self.weights, self.lr, self.steps = weights, lr, 0
        self.means = {name: np.zeros_like(array) for name, array in weights.items()}
        self.squares = {name: np.zeros_like(array) for name, array in weights.items()}

    def step(self, gradients: Arrays) -> None:
        self.steps += 1
        for name, gradient in gradients.items():
            self.means[name] = 0.9 * self.means[name] + 0.1 * gradient
            self.squares[name] = 0.99 * self.squares[name] + 0.01 * gradient**2
            # Both averages start from 0, so in the first steps they must be scaled up.
            mean = self.means[name] / (1 - 0.9**self.steps)
            size = np.sqrt(self.squares[name] / (1 - 0.99**self.steps))
            self.weights[name] -= self.lr * mean / (size + 1e-8)
