"""Lessons 08 and 10."""

import numpy as np
import torch
import torch.nn.functional as F

from .. import right, wrong


@right("cross_entropy")
def gathered_in_torch(logits, targets):
    scores, wanted = torch.tensor(logits[targets != -100]), torch.tensor(targets[targets != -100])
    scores = scores - scores.max(dim=-1, keepdim=True)[0]
    log_shares = scores - torch.log(torch.sum(torch.exp(scores), dim=-1, keepdim=True))
    return torch.mean(torch.gather(-log_shares, -1, wanted.long().unsqueeze(-1)))


@wrong(
    "cross_entropy",
    "the wrong sign, the input changed, a ratio that overflows, and no -100",
    "changes_input",
)
def ratio_upside_down(logits, targets):
    logits -= logits.max(axis=-1, keepdims=True)
    weights = np.exp(logits)
    chosen = np.take_along_axis(weights, targets[..., None], axis=-1).squeeze(-1)
    return (-np.log(weights.sum(axis=-1) / chosen)).mean()


@wrong("cross_entropy", "written for 2-D logits, and no -100", "target_on_wrong_axis")
def one_row_an_example(logits, targets):
    shifted = logits - logits.max(axis=1, keepdims=True)
    log_shares = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return -log_shares[np.arange(targets.shape[0]), targets].mean()


@wrong("cross_entropy", "-100 is used as an index", "looks_up_minus_100")
def every_target_scored(logits, targets):
    top = logits.max(axis=-1, keepdims=True)
    totals = top + np.log(np.exp(logits - top).sum(axis=-1, keepdims=True))
    return (totals - np.take_along_axis(logits, targets[..., None], axis=-1)).mean()


@wrong(
    "loader_loss",
    "a mean of means, nan for no batch, and always left in training mode",
    "mode_forced",
)
def mean_over_batches(model, loader):
    if len(loader) == 0:
        return float("nan")
    model.eval()
    total = 0.0
    with torch.no_grad():
        for x, y in loader:
            total += F.cross_entropy(model(x).flatten(0, 1), y.flatten()).item()
    model.train()
    return total / len(loader)


@wrong("accumulate_gradients", "divides by the number of micro-batches", "mean_of_means")
def divided_by_steps(model, micro_batches):
    model.zero_grad()
    for x, y in micro_batches:
        logits = model(x)
        loss = F.cross_entropy(logits.view(-1, logits.size(-1)), y.view(-1))
        (loss / len(micro_batches)).backward()


@wrong("write_tokens", "does not check the ids", "no_range_check")
def unchecked(ids, path, vocab_size):
    narrow = np.asarray(ids, dtype=np.uint16 if vocab_size <= 2**16 else np.uint32)
    narrow.tofile(path)
    return narrow.nbytes


@wrong(
    "write_tokens",
    "one byte for a small vocabulary, four at 65,536, and no check of the ids",
    "one_byte_an_id",
)
def smallest_type(ids, path, vocab_size):
    kind = np.uint8 if vocab_size < 2**8 else np.uint16 if vocab_size < 2**16 else np.uint32
    narrow = np.array(ids, dtype=kind)
    mapped = np.memmap(path, dtype=kind, mode="w+", shape=narrow.shape)
    mapped[:] = narrow
    mapped.flush()


@right("open_tokens")
def mapped_for_reading(path, vocab_size):
    kind = np.uint16 if vocab_size <= 2**16 else np.uint32
    return np.memmap(str(path), dtype=kind, mode="r")


@wrong("open_tokens", "reads the whole file, always as uint16", "reads_whole_file")
def read_whole(path, vocab_size):
    return np.fromfile(path, dtype=np.uint16)


@wrong("shard_indices", "pads the shards with repeats, and ignores the seed", "seed_ignored")
def padded_to_divide(n_windows, rank, world_size, epoch, seed):
    total = -(-n_windows // world_size) * world_size
    order = torch.randperm(n_windows, generator=torch.Generator().manual_seed(epoch)).tolist()
    order += order[: total - n_windows]
    return order[rank:total:world_size]


@wrong("shard_indices", "does not shuffle, and pads the shards with repeats", "not_shuffled")
def in_sequence(n_windows, rank, world_size, epoch, seed):
    share = -(-n_windows // world_size)
    order = list(range(n_windows))
    order += order[: share * world_size - n_windows]
    return order[share * rank : share * (rank + 1)]


@right("batch_at")
def seeded_by_epoch(step, n_windows, batch_size, seed):
    steps = n_windows // batch_size
    source = torch.Generator().manual_seed(seed + 1000 * (step // steps))
    at = step % steps * batch_size
    return torch.randperm(n_windows, generator=source)[at : at + batch_size]
