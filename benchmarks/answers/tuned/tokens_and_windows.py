"""Lessons 01 to 03."""

import random

import numpy as np
import torch

from .. import right, wrong


@wrong("build_vocab", "returns the inverse table too", "both_directions_returned")
def both_tables(text):
    forward = {symbol: n for n, symbol in enumerate(sorted(list(set(text))))}
    return forward, {n: symbol for symbol, n in forward.items()}


@wrong("build_vocab", "keeps ids 0 and 1 for special tokens", "special_token_added")
def two_ids_reserved(text):
    table = {symbol: n + 2 for n, symbol in enumerate(sorted(set(text)))}
    table["<PAD>"], table["<UNK>"] = 0, 1
    return table


@wrong("build_vocab", "numbers an unsorted set", "set_order")
def counted_through_a_set(text):
    table, size = {}, 0
    for symbol in set(text):
        if symbol not in table.values():
            table[symbol] = size
            size += 1
    return table


@wrong("encode", "skips unknown characters", "unseen_skipped")
def known_only(text, vocab, unk_id=None):
    return [vocab[symbol] for symbol in text if symbol in vocab]


@wrong("encode", "an unknown character is always id 1", "own_unknown_id")
def fixed_fallback(text, vocab, unk_id=None):
    return [vocab.get(symbol, 1) for symbol in text]


@right("decode")
def with_a_fallback(ids, vocab):
    symbols = {n: symbol for symbol, n in vocab.items()}
    return "".join([symbols.get(n, "?") for n in ids])


@wrong("decode", "takes the dict's order for its ids", "relies_on_dict_order")
def by_place(ids, vocab):
    symbols = {n: symbol for n, symbol in enumerate(vocab)}
    return "".join([symbols[n] for n in ids])


@right("merge_pair")
def steps_twice(ids, pair, new_id):
    out, at = [], 0
    while at < len(ids):
        if at + 1 < len(ids) and (ids[at], ids[at + 1]) == pair:
            out.append(new_id)
            at += 1
        else:
            out.append(ids[at])
        at += 1
    return out


@wrong("tokenize", "16 bits for any vocabulary", "dtype_too_narrow")
def two_bytes(text, tokenizer):
    return np.array(tokenizer.encode_ordinary(text), dtype=np.uint16)


@wrong("tokenize", "allows the special token", "special_token_allowed")
def special_allowed(text, tokenizer):
    return torch.tensor(tokenizer.encode(text, allowed_special={"<|endoftext|>"}), dtype=torch.long)


@right("count_windows")
def clamped_afterwards(n_tokens, block_size, stride):
    count = (n_tokens - 1 - block_size) // stride + 1
    return max(count, 0)


@wrong(
    "count_windows",
    "no room for the last target, and negative for a short stream",
    "no_room_for_target",
)
def rounded_up(n_tokens, block_size, stride):
    return int(np.ceil((n_tokens - block_size + 1) / stride))


@wrong(
    "count_windows",
    "ignores the stride, and is negative for an empty stream",
    "steps_by_block_size",
)
def whole_blocks(n_tokens, block_size, stride):
    return int(torch.floor(torch.tensor((n_tokens - 1) / block_size)).numpy())


@right("make_windows")
def stacked_tensors(ids, block_size, stride):
    stream = torch.as_tensor(ids, dtype=torch.long)
    begins = range(0, len(stream) - block_size, stride)
    if not len(begins):
        return tuple(torch.empty(0, block_size, dtype=torch.long) for _ in "xy")
    x = torch.stack([stream[at : at + block_size] for at in begins])
    return x, torch.stack([stream[at + 1 : at + block_size + 1] for at in begins])


@wrong(
    "make_windows", "one target a window, and floats when there is no window", "one_target_per_row"
)
def next_token_only(ids, block_size, stride):
    contexts, following = [], []
    for at in range(0, len(ids) - block_size, stride):
        contexts.append(ids[at : at + block_size])
        following.append(ids[at + block_size])
    return np.array(contexts), np.array(following)


@wrong(
    "make_windows",
    "rows one token short, the stride ignored, and an error if none fits",
    "rows_one_short",
)
def view_one_short(ids, block_size, stride):
    spans = np.lib.stride_tricks.sliding_window_view(ids, block_size)
    return np.ascontiguousarray(spans[:, :-1]), np.ascontiguousarray(spans[:, 1:])


@right("split_stream")
def floor_of_the_share(ids, train_ratio):
    kept = int(np.floor(len(ids) * train_ratio))
    return torch.tensor(ids[:kept]), torch.tensor(ids[kept:])


@wrong(
    "split_stream", "rounds the validation part down, and so the training part up", "cut_rounded_up"
)
def validation_counted_first(ids, train_ratio):
    held = int(len(ids) * (1 - train_ratio))
    return ids[: len(ids) - held], ids[len(ids) - held :]


@wrong("split_documents", "identical documents are parted", "leak_through_copies")
def shuffled_indices(docs, val_ratio, test_ratio, rng):
    order = list(range(len(docs)))
    rng.shuffle(order)
    mixed = [docs[n] for n in order]
    n_val, n_test = int(len(mixed) * val_ratio), int(len(mixed) * test_ratio)
    return mixed[n_val + n_test :], mixed[:n_val], mixed[n_val : n_val + n_test]


@wrong(
    "split_documents",
    "Python's generator, the input shuffled, and identical documents parted",
    "changes_input",
)
def shuffled_in_place(docs, val_ratio, test_ratio, rng):
    random.shuffle(docs)
    first = int(len(docs) * (1 - val_ratio - test_ratio))
    second = first + int(len(docs) * val_ratio)
    return docs[:first], docs[first:second], docs[second:]
