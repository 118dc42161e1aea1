"""Held-out answers on near copies and conversations."""

import zlib
from itertools import groupby

import numpy as np

from .. import right, wrong


@wrong(
    "shingles",
    "misses the last shingle, and gives none for a text shorter than n words",
    "last_shingle_missing",
)
def shingles_stop_one_early(text, n):
    words = text.lower().split()
    found = set()
    for i in range(len(words) - n):
        found.add(" ".join(words[i : i + n]))
    return found


@wrong("shingles", "an empty text gives one empty shingle instead of none", "empty_shingle")
def shingles_of_nothing_is_a_blank(text, n):
    words = text.lower().split()
    if len(words) < n:
        return {" ".join(words)}
    return {" ".join(words[i : i + n]) for i in range(len(words) - n + 1)}


@right("jaccard")
def jaccard_by_counting(a, b):
    if a == b:
        return 1
    shared = len([item for item in a if item in b])
    return shared / (len(a) + len(b) - shared)


@wrong(
    "jaccard",
    "uses Python's and and or in place of the intersection and the union",
    "and_or_on_sets",
)
def jaccard_with_boolean_operators(a, b):
    if not a and not b:
        return 1.0
    return len(a and b) / len(a or b)


@right("minhash")
def minhash_in_python_integers(shingle_set, a, b):
    sums = [zlib.crc32(shingle.encode("utf-8")) for shingle in shingle_set]
    signature = [
        min(((int(a[i]) * x + int(b[i])) % 2**32 for x in sums), default=2**32 - 1)
        for i in range(len(a))
    ]
    return np.array(signature, dtype=np.int64)


@wrong(
    "minhash",
    "takes the minimum over the hash functions, not over the shingles",
    "minimum_over_wrong_axis",
)
def minhash_along_the_wrong_axis(shingle_set, a, b):
    if not shingle_set:
        return np.full(len(a), 2**32 - 1, dtype=np.uint32)
    x = np.array([zlib.crc32(shingle.encode()) for shingle in shingle_set], dtype=np.uint32)
    return (x[:, None] * a + b).min(axis=1)


@right("find_groups")
def groups_by_relabelling_all(n, pairs):
    labels = np.arange(n)
    for i, j in pairs:
        low, high = sorted((labels[i], labels[j]))
        labels[labels == high] = low
    return labels


@wrong(
    "find_groups",
    "one pass relabels only each pair's two ends, so chains stay apart",
    "groups_not_merged",
)
def groups_in_a_single_pass(n, pairs):
    labels = list(range(n))
    for i, j in pairs:
        labels[i] = labels[j] = min(labels[i], labels[j])
    return labels


@wrong(
    "split_groups",
    "draws the groups with replacement, so validation may get too few",
    "group_drawn_twice",
)
def groups_chosen_with_replacement(groups, val_ratio, rng):
    labels = np.unique(groups)
    chosen = rng.choice(labels, size=int(val_ratio * len(labels)))
    held = np.isin(groups, chosen)
    return np.where(~held)[0], np.where(held)[0]


@wrong(
    "split_groups",
    "half finished: returns the groups' labels, not the documents' indices",
    "labels_not_indices",
)
def groups_returned_as_labels(groups, val_ratio, rng):
    labels = rng.permutation(np.unique(groups))
    n_val = int(val_ratio * len(labels))
    return labels[n_val:], labels[:n_val]


@right("find_contaminated")
def contaminated_by_best_share(documents, tests, threshold):
    found = []
    for index, document in enumerate(documents):
        shares = [len(test.intersection(document)) / len(test) for test in tests if len(test) > 0]
        if shares and max(shares) >= threshold:
            found.append(index)
    return found


@wrong("find_contaminated", "lists a document once per test, and misses a share at the threshold")
def contaminated_twice_and_strictly(documents, tests, threshold):
    found = []
    for index, document in enumerate(documents):
        for test in tests:
            if test and len(document & test) / len(test) > threshold:
                found.append(index)
    return found


@wrong("render_chat", "scores the assistant's role id as well", "role_scored")
def chat_scores_the_whole_turn(turns, encode, special):
    ids, mask = [], []
    for turn in turns:
        piece = [special[turn["role"]], *encode(turn["content"]), special["end"]]
        ids += piece
        mask += [turn["role"] == "assistant"] * len(piece)
    return np.array(ids), np.array(mask)


@wrong("render_chat", "the return is inside the loop, so only the first turn is rendered")
def chat_returns_inside_the_loop(turns, encode, special):
    ids, mask = [], []
    for turn in turns:
        content = encode(turn["content"])
        ids.extend([special[turn["role"]], *content, special["end"]])
        mask.append(False)
        mask.extend([turn["role"] == "assistant"] * (len(content) + 1))
        return np.array(ids, dtype=np.int64), np.array(mask, dtype=bool)


@right("chat_targets")
def chat_targets_from_shifted_labels(ids, mask):
    labels = ids.astype(np.int64)
    labels[~mask] = -100
    return np.append(labels[1:], -100)


@wrong("chat_targets", "asks the mask about the current token, not the next", "mask_not_shifted")
def chat_targets_with_unshifted_mask(ids, mask):
    targets = [-100] * len(ids)
    for i in range(len(ids) - 1):
        if mask[i]:
            targets[i] = int(ids[i + 1])
    return np.array(targets)


@wrong(
    "truncate_chat",
    "cuts at the last scored token that fits, which may be inside an answer",
    "half_an_answer_kept",
)
def truncate_at_last_scored_token(ids, mask, max_len):
    end = min(max_len, len(ids))
    while end > 0 and not mask[end - 1]:
        end -= 1
    return ids[:end], mask[:end]


@wrong("truncate_chat", "never sees an answer that ends the conversation, and cuts off the end id")
def truncate_before_the_end_id(ids, mask, max_len):
    end = 0
    for i in range(min(max_len, len(ids) - 1)):
        if mask[i] and not mask[i + 1]:
            end = i
    return ids[:end], mask[:end]


@right("make_cu_seqlens")
def seqlens_by_extending_last_entry(doc_ids):
    ends = [0]
    for row in doc_ids:
        for column, doc in enumerate(row):
            if doc == -1:
                break
            if column == 0 or doc != row[column - 1]:
                ends.append(ends[-1])
            ends[-1] += 1
    return np.array(ends, dtype="int32")


@wrong(
    "make_cu_seqlens",
    "flattens the rows first, so equal numbers join across a row's end",
    "rows_run_together",
)
def seqlens_of_flattened_rows(doc_ids):
    lengths = [len(list(run)) for doc, run in groupby(doc_ids.flatten()) if doc != -1]
    return np.cumsum([0, *lengths]).astype(np.int32)
