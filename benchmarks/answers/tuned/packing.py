"""Lessons 06 and 07."""

import numpy as np
import torch

from .. import right, wrong


@wrong("pad_documents", "pads and truncates at the front", "padded_on_the_left")
def keras_defaults(docs, row_len, pad_id):
    rows = np.full((len(docs), row_len), pad_id, dtype="int32")
    for n, doc in enumerate(docs):
        tail = doc[-row_len:]
        rows[n, -len(tail) :] = tail
    return rows


@wrong("pad_documents", "pads to the longest document", "width_from_longest")
def to_the_longest(docs, row_len, pad_id):
    longest = max(len(doc) for doc in docs)
    return np.stack([np.pad(doc, (0, longest - len(doc)), constant_values=pad_id) for doc in docs])


@wrong(
    "pack_documents",
    "drops the last partial row, and closes a document that lacks a separator",
    "last_row_dropped",
)
def rolling_buffer(docs, row_len, eot_id, pad_id):
    rows, owners, waiting, whose = [], [], [], []
    for n, doc in enumerate(docs):
        closed = doc if doc[-1] == eot_id else [*doc, eot_id]
        waiting += closed
        whose += [n] * len(closed)
        while len(waiting) >= row_len:
            rows.append(waiting[:row_len])
            owners.append(whose[:row_len])
            waiting, whose = waiting[row_len:], whose[row_len:]
    return np.array(rows), np.array(owners)


@wrong("pack_documents", "a separator after the last document too", "separator_after_last")
def always_closed(docs, row_len, eot_id, pad_id):
    stream, whose = [], []
    for n, doc in enumerate(docs):
        stream += [*doc, eot_id]
        whose += [n] * (len(doc) + 1)
    gap = -len(stream) % row_len
    tokens, owners = torch.tensor(stream + [pad_id] * gap), torch.tensor(whose + [-1] * gap)
    return tokens.view(-1, row_len), owners.view(-1, row_len)


@wrong(
    "pack_documents",
    "starts a new row where a document does not fit, and closes every one",
    "documents_kept_whole",
)
def documents_kept_whole(docs, row_len, eot_id, pad_id):
    rows, owners, row, whose = [], [], [], []

    def finish():
        rows.append(row + [pad_id] * (row_len - len(row)))
        owners.append(whose + [-1] * (row_len - len(row)))

    for n, doc in enumerate(docs):
        closed = doc + [eot_id]
        if len(row) + len(closed) > row_len:
            finish()
            row, whose = [], []
        row, whose = row + closed, whose + [n] * len(closed)
    finish()
    return torch.tensor(rows), torch.tensor(owners)


@wrong("best_fit", "first fit", "first_fit")
def first_with_room(lengths, row_len):
    rows = []
    for n in sorted(range(len(lengths)), key=lambda n: lengths[n], reverse=True):
        for row in rows:
            if lengths[n] <= row_len - sum(lengths[m] for m in row):
                row.append(n)
                break
        else:
            rows.append([n])
    return rows


@wrong("best_fit", "does not sort", "not_sorted")
def as_they_come(lengths, row_len):
    room, rows, used = [row_len] * len(lengths), [[] for _ in lengths], 1
    for n, length in enumerate(lengths):
        chosen, least = used, row_len + 1
        for row in range(used):
            if length <= room[row] and room[row] - length < least:
                chosen, least = row, room[row] - length
        used += chosen == used
        room[chosen] -= length
        rows[chosen].append(n)
    return [row for row in rows if row]


@right("document_mask")
def valid_or_diagonal(doc_ids):
    owners = torch.as_tensor(doc_ids)
    slots, real = torch.arange(owners.shape[1]), owners >= 0
    together = (owners[:, :, None] == owners[:, None, :]) & real[:, :, None] & real[:, None, :]
    allowed = (slots[None, :] <= slots[:, None]).unsqueeze(0) & together
    return allowed | torch.eye(len(slots), dtype=torch.bool).unsqueeze(0)


@wrong("document_mask", "an axis for the heads, and padding attends to padding", "extra_axis")
def with_a_head_axis(doc_ids):
    earlier = np.tril(np.ones((doc_ids.shape[1],) * 2, dtype=bool))
    return (earlier[None] & (doc_ids[:, :, None] == doc_ids[:, None, :]))[:, None, :, :]


@wrong("document_mask", "additive floats, and padding attends to padding", "not_boolean")
def additive(doc_ids):
    owners = torch.as_tensor(doc_ids)
    earlier = torch.tril(torch.ones(owners.shape[1], owners.shape[1], dtype=torch.bool))
    return torch.where((owners[:, :, None] == owners[:, None, :]) & earlier, 0.0, -torch.inf)


@right("position_ids")
def counted_in_a_loop(doc_ids):
    positions = torch.zeros(doc_ids.shape, dtype=torch.long)
    for row, owners in enumerate(doc_ids):
        previous, count = None, 0
        for slot, owner in enumerate(owners.tolist()):
            if owner < 0:
                previous = None
                continue
            if owner != previous:
                previous, count = owner, 0
            positions[row, slot] = count
            count += 1
    return positions


@wrong("position_ids", "padding counts up like a document", "padding_counted")
def running_maximum(doc_ids):
    owners = torch.as_tensor(doc_ids)
    slots = torch.arange(owners.shape[1]).expand(owners.shape)
    begins = torch.ones(owners.shape, dtype=torch.bool)
    begins[:, 1:] = owners[:, 1:] != owners[:, :-1]
    return slots - torch.where(begins, slots, 0).cummax(dim=1).values
