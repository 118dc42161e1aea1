"""Held-out answers on batches, random offsets and packing."""

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, TensorDataset

from .. import right, wrong


@right("steps_per_epoch")
def steps_by_divmod(n_windows, batch_size, drop_last):
    full, left = divmod(n_windows, batch_size)
    return full + (left > 0 and not drop_last)


@wrong(
    "steps_per_epoch",
    "adds a short batch even when the windows divide evenly",
    "empty_batch_counted",
)
def steps_always_one_more(n_windows, batch_size, drop_last):
    steps = int(n_windows / batch_size)
    if not drop_last:
        steps += 1
    return steps


@wrong(
    "epoch_batches",
    "throws away the result of rng.permutation, so nothing is shuffled",
    "never_shuffled",
)
def epoch_discards_permutation(n_windows, batch_size, drop_last, rng=None):
    order = np.arange(n_windows)
    if rng is not None:
        rng.permutation(order)
    batches = [order[i : i + batch_size] for i in range(0, n_windows, batch_size)]
    return [batch for batch in batches if len(batch) == batch_size or not drop_last]


@wrong(
    "epoch_batches",
    "drop_last removes a full last batch too, and crashes with no windows",
    "no_last_batch",
)
def epoch_pops_any_last_batch(n_windows, batch_size, drop_last, rng=None):
    order = rng.permutation(n_windows) if rng else np.arange(n_windows)
    batches = []
    for start in range(0, n_windows, batch_size):
        batches.append(order[start : start + batch_size])
    if drop_last:
        batches.pop()
    return batches


@right("tokens_per_step")
def step_tokens_added_up(batch_size, block_size, accumulation=1):
    return sum(batch_size * block_size for _ in range(accumulation))


@wrong(
    "tokens_per_step",
    "divides by the accumulation instead of multiplying",
    "divided_by_accumulation",
)
def step_tokens_of_a_micro_batch(batch_size, block_size, accumulation=1):
    return batch_size * block_size // accumulation


@right("WindowDataset")
class DatasetOfStoredChunks(Dataset):
    def __init__(self, ids, block_size, stride):
        self.chunks = []
        for start in range(0, len(ids), stride):
            chunk = ids[start : start + block_size + 1].tolist()
            if len(chunk) == block_size + 1:
                self.chunks.append(chunk)

    def __len__(self):
        return len(self.chunks)

    def __getitem__(self, index):
        chunk = self.chunks[index]
        return torch.LongTensor(chunk[:-1]), torch.LongTensor(chunk[1:])


@wrong(
    "WindowDataset",
    "the length is negative when the stream is much shorter than a window",
    "negative_length",
)
class DatasetWithNegativeLength(Dataset):
    def __init__(self, ids, block_size, stride):
        self.ids = torch.tensor(ids.astype(np.int64))
        self.block_size = block_size
        self.stride = stride

    def __len__(self):
        return (len(self.ids) - self.block_size - 1) // self.stride + 1

    def __getitem__(self, index):
        start = index * self.stride
        end = start + self.block_size
        return self.ids[start:end], self.ids[start + 1 : end + 1]


@wrong(
    "make_loaders",
    "seeds torch's shared generator instead of giving the loader its own",
    "shared_generator",
)
def loaders_on_global_seed(ids, train_ratio, block_size, stride, batch_size, seed):
    torch.manual_seed(seed)
    data = torch.tensor(ids.astype(np.int64))
    cut = int(train_ratio * len(data))
    train = data[:cut].unfold(0, block_size + 1, stride)
    val = data[cut:].unfold(0, block_size + 1, stride)
    train_set = TensorDataset(train[:, :-1], train[:, 1:])
    val_set = TensorDataset(val[:, :-1], val[:, 1:])
    return (
        DataLoader(train_set, batch_size=batch_size, shuffle=True, drop_last=True),
        DataLoader(val_set, batch_size=batch_size),
    )


@wrong(
    "make_loaders",
    "validation is shuffled, and drops its short batch",
    "validation_drops_short_batch",
)
def loaders_with_same_settings(ids, train_ratio, block_size, stride, batch_size, seed):
    def loader(part):
        rows = torch.tensor(part.astype(np.int64)).unfold(0, block_size + 1, stride)
        generator = torch.Generator().manual_seed(seed)
        dataset = TensorDataset(rows[:, :-1], rows[:, 1:])
        return DataLoader(dataset, batch_size, shuffle=True, drop_last=True, generator=generator)

    cut = int(train_ratio * len(ids))
    return loader(ids[:cut]), loader(ids[cut:])


@right("max_offset")
def offset_back_from_last_position(n_tokens, block_size):
    last_target = n_tokens - 1
    return last_target - block_size


@wrong(
    "max_offset",
    "missing brackets add the target's token instead of subtracting it",
    "counts_input_windows",
)
def offset_without_brackets(n_tokens, block_size):
    return n_tokens - block_size + 1


@right("position_table")
def table_by_outer_sum(offsets, block_size):
    return np.add.outer(offsets.astype(np.int64), np.arange(block_size, dtype=np.int64))


@wrong(
    "position_table", "adds two flat arrays, without turning the offsets into a column", "no_column"
)
def table_without_a_column(offsets, block_size):
    return offsets.astype(np.int64) + np.arange(block_size)


@wrong("get_batch", "y is only the one token after each window", "one_target_per_row")
def batch_with_one_target_per_row(data, block_size, batch_size, rng):
    offsets = rng.integers(0, len(data) - block_size, size=batch_size)
    x = data[offsets.reshape(-1, 1) + np.arange(block_size)]
    y = data[offsets + block_size]
    return x, y


@wrong(
    "get_batch", "rolls x to make y, so each row's last target is its first input", "rolled_targets"
)
def batch_with_rolled_targets(data, block_size, batch_size, rng):
    offsets = rng.integers(0, len(data) - block_size, size=batch_size)
    x = np.array([data[start : start + block_size] for start in offsets])
    return x, np.roll(x, -1, axis=1)


@right("pad_documents")
def pad_generously_then_cut(docs, row_len, pad_id):
    return np.array([(doc + [pad_id] * row_len)[:row_len] for doc in docs])


@wrong("pad_documents", "appends the padding to the caller's own lists", "changes_input")
def pad_appends_to_the_documents(docs, row_len, pad_id):
    rows = []
    for doc in docs:
        while len(doc) < row_len:
            doc.append(pad_id)
        rows.append(doc[:row_len])
    return np.array(rows, dtype=np.int64)


@wrong(
    "pack_documents",
    "finds the last document by value, so a copy of it gets no separator",
    "documents_found_by_value",
)
def pack_finds_last_by_value(docs, row_len, eot_id, pad_id):
    tokens, owners = [], []
    for number, doc in enumerate(docs):
        piece = doc if doc == docs[-1] else [*doc, eot_id]
        tokens += piece
        owners += [number] * len(piece)
    while len(tokens) % row_len:
        tokens.append(pad_id)
        owners.append(-1)
    return np.array(tokens).reshape(-1, row_len), np.array(owners).reshape(-1, row_len)


@wrong(
    "pack_documents",
    "a separator after the last document, and a padding row after a full row",
    "separator_after_last",
)
def pack_closes_all_and_overpads(docs, row_len, eot_id, pad_id):
    tokens, owners = [], []
    for number, doc in enumerate(docs):
        tokens.extend([*doc, eot_id])
        owners.extend([number] * (len(doc) + 1))
    missing = row_len - len(tokens) % row_len
    tokens.extend([pad_id] * missing)
    owners.extend([-1] * missing)
    return np.array(tokens).reshape(-1, row_len), np.array(owners).reshape(-1, row_len)


@right("slot_usage")
def usage_as_one_minus_padding(doc_ids):
    slots = doc_ids.flatten().tolist()
    return 1 - slots.count(-1) / len(slots)


@wrong("slot_usage", "divides by the number of rows, not of slots", "divided_by_one_axis")
def usage_divided_by_len(doc_ids):
    return np.sum(doc_ids != -1) / len(doc_ids)


@right("best_fit")
def fit_by_min_over_open_rows(lengths, row_len):
    def used(row):
        return sum(lengths[i] for i in row)

    rows = []
    for index in np.argsort(lengths)[::-1].tolist():
        open_rows = [row for row in rows if used(row) + lengths[index] <= row_len]
        if open_rows:
            min(open_rows, key=lambda row: row_len - used(row)).append(index)
        else:
            rows.append([index])
    return rows


@wrong(
    "best_fit",
    "looks each length up with index(), so equal lengths get the same index",
    "equal_lengths_confused",
)
def fit_looks_up_index_by_length(lengths, row_len):
    rows, free = [], []
    for length in sorted(lengths, reverse=True):
        best = None
        for r in range(len(rows)):
            if free[r] >= length and (best is None or free[r] < free[best]):
                best = r
        if best is None:
            rows.append([lengths.index(length)])
            free.append(row_len - length)
        else:
            rows[best].append(lengths.index(length))
            free[best] -= length
    return rows
