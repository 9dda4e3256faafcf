"""Train a linear policy for `haggle` by REINFORCE, and play it against `random`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import parley_arena as arena

EPISODES = 4_000
LEARNING_RATE = 0.3

env = arena.env("haggle", opponent="random", seed=0)
rng = np.random.default_rng(0)
weights = np.zeros((env.encoding.actions, env.encoding.features))


def chances(features: Any, mask: Any) -> NDArray[np.float64]:
    logits = np.where(mask, weights @ features, -np.inf)
    odds: NDArray[np.float64] = np.exp(logits - logits.max())
    return odds / float(odds.sum())


usual_score = 0.0
for _ in range(EPISODES):
    env.reset()
    gradient = np.zeros_like(weights)
    seen, score, is_over, *_ = env.last()
    while not is_over:
        policy = chances(seen["observation"], seen["action_mask"])
        action = int(rng.choice(len(policy), p=policy))
        gradient -= np.outer(policy, seen["observation"])
        gradient[action] += seen["observation"]
        env.step(action)
        seen, score, is_over, *_ = env.last()
    weights += LEARNING_RATE * (score - usual_score) * gradient
    usual_score += 0.01 * (score - usual_score)


def trained(view: Any) -> Any:
    """The policy as an ordinary bot."""
    policy = chances(env.encoding.observe(view), env.encoding.mask(view))
    return env.encoding.move(view, int(policy.argmax()))


print(arena.tournament([trained, "random"], game="haggle", matches_per_pair=500, seed=1))
