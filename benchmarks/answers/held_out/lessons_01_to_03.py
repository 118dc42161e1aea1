"""Held-out answers on tokens, windows and splits."""

import numpy as np

from .. import right, wrong


@right("build_vocab")
def vocab_grown_from_sorted_text(text):
    vocab = {}
    for char in sorted(text):
        vocab.setdefault(char, len(vocab))
    return vocab


@wrong(
    "build_vocab",
    "sorts the text without removing repeats, so the ids have gaps",
    "repeats_numbered",
)
def vocab_enumerates_repeats(text):
    return {char: number for number, char in enumerate(sorted(text))}


@wrong("encode", "tests unk_id for truth, so an unk_id of 0 raises", "unk_id_zero_is_false")
def encode_with_truthy_unknown(text, vocab, unk_id=None):
    ids = []
    for char in text:
        if char in vocab:
            ids.append(vocab[char])
        elif unk_id:
            ids.append(unk_id)
        else:
            raise ValueError(f"unknown character {char}")
    return ids


@wrong(
    "encode", "raises whenever unk_id is None, even if every character is known", "unk_id_required"
)
def encode_raises_up_front(text, vocab, unk_id=None):
    if unk_id is None:
        raise ValueError("no unknown id")
    return [vocab.get(char, unk_id) for char in text]


@right("decode")
def decode_by_searching_values(ids, vocab):
    chars, numbers = list(vocab.keys()), list(vocab.values())
    text = ""
    for number in ids:
        text += chars[numbers.index(number)]
    return text


@wrong(
    "decode",
    "takes the dict's order for the ids, and joins the characters with spaces",
    "separator_added",
)
def decode_by_key_order_with_spaces(ids, vocab):
    chars = list(vocab)
    return " ".join(chars[number] for number in ids)


@wrong(
    "merge_pair", "stops one early, and loses the last id unless it was merged", "last_id_dropped"
)
def merge_loses_last_id(ids, pair, new_id):
    merged = []
    i = 0
    while i < len(ids) - 1:
        if (ids[i], ids[i + 1]) == pair:
            merged.append(new_id)
            i += 2
        else:
            merged.append(ids[i])
            i += 1
    return merged


@wrong(
    "merge_pair", "compares a list slice with a tuple, so nothing is ever merged", "nothing_merged"
)
def merge_compares_list_with_tuple(ids, pair, new_id):
    merged = []
    i = 0
    while i < len(ids):
        if ids[i : i + 2] == pair:
            merged.append(new_id)
            i += 2
        else:
            merged.append(ids[i])
            i += 1
    return merged


@right("tokenize")
def tokenize_with_fromiter(text, tokenizer):
    return np.fromiter(tokenizer.encode_ordinary(text), dtype=np.uint32)


@wrong("tokenize", "gives no dtype, so an empty text gives floats", "empty_array_is_float")
def tokenize_without_dtype(text, tokenizer):
    tokens = tokenizer.encode_ordinary(text)
    return np.asarray(tokens)


@right("prefix_examples")
def prefixes_by_list_addition(x_row, y_row):
    examples, context = [], []
    for token, target in zip(x_row, y_row, strict=True):
        context = [*context, int(token)]
        examples.append((context, int(target)))
    return examples


@wrong(
    "prefix_examples",
    "every pair shares one growing list, so every context is the whole row",
    "one_list_shared",
)
def prefixes_share_one_list(x_row, y_row):
    examples, context = [], []
    for i in range(len(x_row)):
        context.append(x_row[i])
        examples.append((context, y_row[i]))
    return examples


@wrong(
    "count_windows",
    "rounds down, and misses the last window unless the stride divides evenly",
    "last_start_rounded_away",
)
def count_by_floor_division(n_tokens, block_size, stride):
    if n_tokens <= block_size:
        return 0
    return (n_tokens - block_size) // stride


@wrong(
    "count_windows",
    "leaves no room for the last target, and goes negative on short streams",
    "no_room_for_target",
)
def count_like_a_convolution(n_tokens, block_size, stride):
    return (n_tokens - block_size) // stride + 1


@right("make_windows")
def windows_by_stacking_rows(ids, block_size, stride):
    table = np.empty((0, block_size + 1), dtype=np.int64)
    start = 0
    while start + block_size < len(ids):
        table = np.vstack([table, ids[start : start + block_size + 1].astype(np.int64)])
        start += stride
    return table[:, :-1], table[:, 1:]


@wrong("make_windows", "row i starts at i, not at i times the stride", "window_number_as_start")
def windows_forget_to_scale_start(ids, block_size, stride):
    n = len(range(0, len(ids) - block_size, stride))
    x = np.zeros((n, block_size), dtype=np.int64)
    y = np.zeros((n, block_size), dtype=np.int64)
    for i in range(n):
        x[i] = ids[i : i + block_size]
        y[i] = ids[i + 1 : i + block_size + 1]
    return x, y


@right("split_stream")
def stream_cut_by_np_split(ids, train_ratio):
    train, val = np.split(ids, [int(np.floor(len(ids) * train_ratio))])
    return train, val


@wrong(
    "split_stream",
    "validation starts one late, so the token at the cut is lost",
    "token_lost_at_cut",
)
def stream_skips_token_at_cut(ids, train_ratio):
    cut = int(train_ratio * len(ids))
    return ids[0:cut], ids[cut + 1 :]


@wrong(
    "leaked_fraction",
    "counts a validation position once for each window that reads it",
    "validation_positions_repeated",
)
def leak_counts_repeated_positions(train_starts, val_starts, block_size):
    if not val_starts:
        return 0
    seen = {s + k for s in train_starts for k in range(block_size + 1)}
    read = [s + k for s in val_starts for k in range(block_size + 1)]
    return sum(position in seen for position in read) / len(read)


@wrong(
    "leaked_fraction",
    "leaves out the last target, and divides by zero with no validation",
    "window_one_short",
)
def leak_of_inputs_without_guard(train_starts, val_starts, block_size):
    train, val = set(), set()
    for s in train_starts:
        train.update(range(s, s + block_size))
    for s in val_starts:
        val.update(range(s, s + block_size))
    return len(train & val) / len(val)


@right("split_then_window")
def parts_through_sliding_view(ids, train_ratio, block_size, stride):
    cut = int(len(ids) * train_ratio)
    pairs = []
    for part in ids[:cut], ids[cut:]:
        if len(part) <= block_size:
            raise ValueError("too short for a window")
        rows = np.lib.stride_tricks.sliding_window_view(part, block_size + 1)[::stride]
        pairs.append((rows[:, :-1].copy(), rows[:, 1:].copy()))
    return tuple(pairs)


@wrong(
    "split_then_window",
    "a pasted loop reads the validation rows from the start of the stream",
    "leak_validation_from_the_start",
)
def validation_rows_from_whole_stream(ids, train_ratio, block_size, stride):
    cut = int(len(ids) * train_ratio)
    train, val = ids[:cut], ids[cut:]
    x_train, y_train, x_val, y_val = [], [], [], []
    for i in range(0, len(train) - block_size, stride):
        x_train.append(ids[i : i + block_size])
        y_train.append(ids[i + 1 : i + block_size + 1])
    for i in range(0, len(val) - block_size, stride):
        x_val.append(ids[i : i + block_size])
        y_val.append(ids[i + 1 : i + block_size + 1])
    if not x_train or not x_val:
        raise ValueError("no windows")
    return (np.array(x_train), np.array(y_train)), (np.array(x_val), np.array(y_val))


@wrong(
    "split_documents",
    "returns each distinct document once, so the copies are lost",
    "copies_dropped",
)
def documents_never_put_copies_back(docs, val_ratio, test_ratio, rng):
    unique = sorted(set(docs))
    rng.shuffle(unique)
    n_val, n_test = int(val_ratio * len(unique)), int(test_ratio * len(unique))
    return unique[n_val + n_test :], unique[:n_val], unique[n_val : n_val + n_test]


@wrong(
    "split_documents",
    "shuffles a list made from a set, whose order changes on a restart",
    "depends_on_set_order",
)
def documents_in_set_order(docs, val_ratio, test_ratio, rng):
    unique = list(set(docs))
    rng.shuffle(unique)
    n_val, n_test = int(val_ratio * len(unique)), int(test_ratio * len(unique))
    train, val, test = [], [], []
    for doc in docs:
        if doc in unique[:n_val]:
            val.append(doc)
        elif doc in unique[n_val : n_val + n_test]:
            test.append(doc)
        else:
            train.append(doc)
    return train, val, test
