"""Held-out answers on boundaries, the loss, token files and shards."""

import numpy as np
import torch
import torch.nn.functional as F

from .. import right, wrong


@right("packed_targets")
def targets_rolled_then_masked(tokens, doc_ids):
    targets = np.roll(tokens.astype(int), -1, axis=1)
    targets[np.roll(doc_ids, -1, axis=1) != doc_ids] = -100
    targets[doc_ids < 0] = -100
    targets[:, -1] = -100
    return targets


@wrong(
    "packed_targets",
    "scores padding that follows padding, and keeps an unsigned dtype",
    "unsigned_targets",
)
def targets_only_compare_neighbours(tokens, doc_ids):
    targets = np.zeros_like(tokens)
    rows, row_len = tokens.shape
    for r in range(rows):
        for t in range(row_len):
            if t + 1 < row_len and doc_ids[r, t] == doc_ids[r, t + 1]:
                targets[r, t] = tokens[r, t + 1]
            else:
                targets[r, t] = -100
    return targets


@wrong(
    "document_mask",
    "the key loop stops before the query, so a token cannot see itself",
    "self_left_out",
)
def mask_loop_stops_before_query(doc_ids):
    rows, row_len = doc_ids.shape
    mask = np.zeros((rows, row_len, row_len), dtype=bool)
    for r in range(rows):
        for q in range(row_len):
            if doc_ids[r, q] == -1:
                mask[r, q, q] = True
                continue
            for k in range(q):
                mask[r, q, k] = doc_ids[r, q] == doc_ids[r, k]
    return mask


@wrong(
    "document_mask",
    "treats padding as a document, so it attends to earlier padding",
    "padding_attends_to_padding",
)
def mask_with_padding_as_document(doc_ids):
    return np.stack([np.tril(np.equal.outer(row, row)) for row in doc_ids])


@right("position_ids")
def positions_from_first_occurrence(doc_ids):
    result = []
    for row in doc_ids.tolist():
        first = {}
        for column, doc in enumerate(row):
            first.setdefault(doc, column)
        result.append([0 if doc == -1 else i - first[doc] for i, doc in enumerate(row)])
    return np.array(result, dtype=np.int64)


@wrong(
    "position_ids",
    "the counter is not reset for a new row, so a cut document counts on",
    "runs_on_between_rows",
)
def positions_carry_over_rows(doc_ids):
    positions = np.zeros(doc_ids.shape, dtype=np.int64)
    previous, count = None, 0
    for r, row in enumerate(doc_ids):
        for t, doc in enumerate(row):
            count = count + 1 if doc == previous and doc != -1 else 0
            positions[r, t] = count
            previous = doc
    return positions


@right("cross_entropy")
def entropy_with_logaddexp(logits, targets):
    losses = []
    for b, t in np.argwhere(targets != -100):
        scores = logits[b, t].astype(np.float64)
        losses.append(np.logaddexp.reduce(scores) - scores[targets[b, t]])
    return sum(losses) / len(losses)


@wrong(
    "cross_entropy",
    "takes the log of a probability plus 1e-12, which caps a large loss",
    "probability_floor",
)
def entropy_with_an_epsilon(logits, targets):
    exps = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probs = exps / exps.sum(axis=-1, keepdims=True)
    keep = targets != -100
    picked = probs[keep][np.arange(keep.sum()), targets[keep]]
    return -np.log(picked + 1e-12).mean()


@right("mean_loss")
def loss_as_weighted_average(batch_losses, batch_tokens):
    return np.average(batch_losses, weights=batch_tokens)


@wrong(
    "mean_loss",
    "divides the sum of the means by the tokens, without weighting them",
    "divided_twice",
)
def loss_sum_over_token_sum(batch_losses, batch_tokens):
    return sum(batch_losses) / sum(batch_tokens)


@wrong(
    "loader_loss",
    "divides by all targets, ignored ones too, and always ends in train mode",
    "mode_forced",
)
def loader_counts_all_then_trains(model, loader):
    if len(loader) == 0:
        raise ValueError("empty loader")
    model.eval()
    total, count = 0.0, 0
    with torch.no_grad():
        for x, y in loader:
            total += F.cross_entropy(model(x).flatten(0, 1), y.flatten(), reduction="sum").item()
            count += y.numel()
    model.train()
    return total / count


@wrong(
    "loader_loss",
    "passes logits of shape (B, L, V) to the loss without flattening them",
    "vocabulary_axis_misplaced",
)
def loader_leaves_logits_unflattened(model, loader):
    modes = [(layer, layer.training) for layer in model.modules()]
    model.eval()
    total, count = 0.0, 0
    with torch.no_grad():
        for x, y in loader:
            total += F.cross_entropy(model(x), y, reduction="sum").item()
            count += (y != -100).sum().item()
    for layer, mode in modes:
        layer.training = mode
    if count == 0:
        raise ValueError("empty loader")
    return total / count


@right("accumulate_gradients")
def gradients_divided_at_the_end(model, micro_batches):
    for weights in model.parameters():
        weights.grad = None
    count = 0
    for x, y in micro_batches:
        F.cross_entropy(model(x).transpose(1, 2), y, reduction="sum").backward()
        count += int((y != -100).sum())
    for weights in model.parameters():
        if weights.grad is not None:
            weights.grad /= count


@wrong(
    "accumulate_gradients",
    "clears the gradients inside the loop, so only the last part counts",
    "last_micro_batch_only",
)
def gradients_cleared_every_time(model, micro_batches):
    count = sum((y != -100).sum() for _, y in micro_batches)
    for x, y in micro_batches:
        model.zero_grad()
        loss = F.cross_entropy(model(x).flatten(0, 1), y.flatten(), reduction="sum")
        (loss / count).backward()


@wrong(
    "write_tokens",
    "checks the ids after converting them, when a bad one may have wrapped",
    "checked_after_converting",
)
def write_checks_after_converting(ids, path, vocab_size):
    array = np.array(ids).astype(np.uint16 if vocab_size <= 65536 else np.uint32)
    if array.min() < 0 or array.max() >= vocab_size:
        raise ValueError("id out of range")
    array.tofile(path)


@wrong(
    "write_tokens",
    "accepts an id equal to vocab_size, and uses uint32 at exactly 65,536",
    "widens_too_early",
)
def write_with_both_bounds_off(ids, path, vocab_size):
    for token in ids:
        if token < 0 or token > vocab_size:
            raise ValueError("id out of range")
    dtype = np.uint16 if vocab_size < 2**16 else np.uint32
    path.write_bytes(np.array(ids, dtype=dtype).tobytes())


@right("open_tokens")
def open_with_explicit_shape(path, vocab_size):
    width = 4 if vocab_size > 2**16 else 2
    return np.memmap(str(path), dtype=f"u{width}", mode="r", shape=(path.stat().st_size // width,))


@wrong(
    "open_tokens",
    "maps the file as single bytes, then converts them, which copies it all",
    "dtype_not_given",
)
def open_as_bytes_then_convert(path, vocab_size):
    dtype = np.uint16 if vocab_size <= 65536 else np.uint32
    return np.memmap(path, mode="r").astype(dtype)


@right("shard_indices")
def shard_as_row_of_a_table(n_windows, rank, world_size, epoch, seed):
    order = np.arange(n_windows)
    np.random.default_rng((epoch, seed)).shuffle(order)
    each = n_windows // world_size
    return order[: each * world_size].reshape(world_size, each)[rank].tolist()


@wrong("shard_indices", "keeps the remainder, so some ranks get one window more", "remainder_kept")
def shard_by_array_split(n_windows, rank, world_size, epoch, seed):
    order = np.random.default_rng([seed, epoch]).permutation(n_windows)
    return np.array_split(order, world_size)[rank]


@wrong(
    "batch_at",
    "slices at the overall step, so batches after the first epoch are empty or short",
    "runs_off_the_end",
)
def batch_sliced_at_overall_step(step, n_windows, batch_size, seed):
    epoch = step // (n_windows // batch_size)
    order = np.random.default_rng([seed, epoch]).permutation(n_windows)
    return order[step * batch_size : (step + 1) * batch_size]


@wrong(
    "batch_at",
    "seeds with the step, not the epoch, so windows repeat within an epoch",
    "new_shuffle_every_step",
)
def batch_reshuffled_each_step(step, n_windows, batch_size, seed):
    start = step % (n_windows // batch_size) * batch_size
    order = np.random.default_rng([seed, step]).permutation(n_windows)
    return order[start : start + batch_size]
