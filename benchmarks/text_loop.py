"""One head as a researcher would train it: plain PyTorch, autograd and padded chunks."""

import numpy as np
import torch

from realgap.training.text.recipe import C


def probability(head, vectors, present, recipe):
    """Equation (1) of the paper."""
    p = torch.sigmoid(head(vectors)[..., 0]) * present
    k = (recipe.chunks if recipe.fixed_n else present.sum(1)) / C
    return (p.amax(1) + k * p.sum(1) / present.sum(1)) / (1 + k)


def train_head(train, validation, test, pair, recipe):
    """Each part is (vectors, present, label). Gives the validation and test scores, and the epochs run."""
    torch.manual_seed(pair.init)
    head = torch.nn.Linear(width := train[0].shape[2], 1)
    if recipe.init == "wide":
        torch.manual_seed(pair.init)
        torch.nn.init.uniform_(head.weight, -1, 1)
        torch.nn.init.uniform_(head.bias, -(width**-0.5), width**-0.5)
    else:
        head.bias.data += train[2].mean().logit()
    head.to(train[0].dtype)
    optimiser, rng = torch.optim.Adam(head.parameters(), recipe.learning_rate), np.random.default_rng(pair.shuffle)

    def loss(vectors, present, label):
        return torch.nn.functional.binary_cross_entropy(probability(head, vectors, present, recipe).clamp(0, 1), label)

    best, best_loss, best_epoch = None, np.inf, 0
    for epoch in range(1, recipe.epochs + 1):
        order = torch.from_numpy(rng.permutation(len(train[0])))
        for rows in order.split(recipe.batch_size) if recipe.batch_size else [slice(None)]:
            optimiser.zero_grad()
            loss(*(each[rows] for each in train)).backward()
            optimiser.step()
        with torch.no_grad():
            now = loss(*validation).item()
        if now < best_loss:
            best, best_loss, best_epoch = {name: each.clone() for name, each in head.state_dict().items()}, now, epoch
        elif epoch - best_epoch >= recipe.patience:
            break
    head.load_state_dict(best)
    with torch.no_grad():
        return *(probability(head, *part[:2], recipe).numpy() for part in (validation, test)), epoch
