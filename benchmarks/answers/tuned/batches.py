"""Lessons 04 and 05."""

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, random_split

from .. import right, wrong


@wrong("epoch_batches", "always drops the short batch, and yields", "lazy_result")
def full_batches_yielded(n_windows, batch_size, drop_last, rng=None):
    order = np.arange(n_windows)
    if rng is not None:
        rng.shuffle(order)
    for at in range(0, n_windows - batch_size + 1, batch_size):
        yield order[at : at + batch_size]


@right("epoch_batches")
def filled_one_by_one(n_windows, batch_size, drop_last, rng=None):
    batches, filling = [], []
    for index in range(n_windows) if rng is None else rng.permutation(n_windows):
        filling.append(index)
        if len(filling) == batch_size:
            batches.append(np.array(filling))
            filling = []
    if len(filling) > 0 and not drop_last:
        batches.append(np.array(filling))
    return batches


@wrong("epoch_batches", "the global generator, and drop_last ignored", "private_generator")
def global_shuffle(n_windows, batch_size, drop_last, rng=None):
    order = np.arange(n_windows)
    if rng:
        np.random.shuffle(order)
    return [order[at : at + batch_size] for at in range(0, n_windows, batch_size)]


class Listed(Dataset):
    """Every window is made at the start."""

    def __init__(self, ids, block_size, stride):
        ids, self.inputs, self.targets = ids.tolist(), [], []
        for at in range(0, len(ids) - block_size, stride):
            self.inputs.append(torch.tensor(ids[at : at + block_size]))
            self.targets.append(torch.tensor(ids[at + 1 : at + block_size + 1]))

    def __len__(self):
        return len(self.inputs)

    def __getitem__(self, index):
        return self.inputs[index], self.targets[index]


right("WindowDataset")(Listed)


@wrong("WindowDataset", "torch.Tensor makes floats", "float_ids")
class CapitalT(Listed):
    def __getitem__(self, index):
        return torch.Tensor(self.inputs[index].tolist()), torch.Tensor(self.targets[index].tolist())


@wrong("WindowDataset", "all datasets share the lists of the class", "windows_shared")
class SharedLists(Listed):
    inputs, targets = [], []

    def __init__(self, ids, block_size, stride):
        for at in range(0, len(ids) - block_size, stride):
            self.inputs.append(torch.tensor(ids[at : at + block_size].tolist()))
            self.targets.append(torch.tensor(ids[at + 1 : at + block_size + 1].tolist()))


@wrong(
    "WindowDataset",
    "the stride ignored, rows one token short, and a negative length",
    "window_one_short",
)
class ShortChunks(Dataset):
    def __init__(self, ids, block_size, stride):
        self.ids, self.size = ids, block_size

    def __len__(self):
        return len(self.ids) - self.size

    def __getitem__(self, index):
        piece = self.ids[index : index + self.size]
        return torch.tensor(piece[:-1], dtype=torch.long), torch.tensor(piece[1:], dtype=torch.long)


@wrong("WindowDataset", "stops one start early", "last_window_lost")
class OneStartFewer(Dataset):
    def __init__(self, ids, block_size, stride):
        self.ids, self.size = ids, block_size
        self.begins = list(range(0, len(ids) - block_size - 1, stride))

    def __len__(self):
        return len(self.begins)

    def __getitem__(self, index):
        piece = self.ids[self.begins[index] :][: self.size + 1]
        return torch.tensor(piece[:-1], dtype=torch.long), torch.tensor(piece[1:], dtype=torch.long)


@wrong("make_loaders", "seeds torch's global generator", "shared_generator")
def seeded_globally(ids, train_ratio, block_size, stride, batch_size, seed):
    cut = int(train_ratio * len(ids))
    torch.manual_seed(seed)
    train, val = Listed(ids[:cut], block_size, stride), Listed(ids[cut:], block_size, stride)
    return (
        DataLoader(train, batch_size=batch_size, shuffle=True, drop_last=True, num_workers=0),
        DataLoader(val, batch_size=batch_size, shuffle=False, drop_last=False, num_workers=0),
    )


@wrong(
    "make_loaders",
    "windows first, then random_split, with no seed and no drop_last",
    "split_at_random",
)
def split_at_random(ids, train_ratio, block_size, stride, batch_size, seed):
    windows = Listed(ids, block_size, stride)
    kept = int(train_ratio * len(windows))
    train, val = random_split(windows, [kept, len(windows) - kept])
    return DataLoader(train, batch_size, shuffle=True), DataLoader(val, batch_size, shuffle=False)


@right("get_batch")
def outer_sum(data, block_size, batch_size, rng):
    begins = rng.integers(0, len(data) - block_size, size=batch_size)
    places = np.add.outer(begins, np.arange(block_size))
    return torch.from_numpy(data[places]), torch.from_numpy(data[places + 1])


@right("get_batch")
def long_tensors(data, block_size, batch_size, rng):
    last = len(data) - block_size - 1
    begins = rng.integers(low=0, high=last + 1, size=(batch_size,))
    places = np.arange(block_size)[None, :] + begins[:, None]
    return torch.LongTensor(data[places]), torch.LongTensor(data[places + 1])


@right("get_batch")
def rows_stacked(data, block_size, batch_size, rng):
    begins = rng.integers(0, len(data) - block_size, batch_size)
    x = np.stack([data[at : at + block_size] for at in begins])
    y = np.stack([data[at + 1 : at + block_size + 1] for at in begins])
    return torch.tensor(x), torch.tensor(y)


@wrong("get_batch", "torch.Tensor makes floats", "float_ids")
def float_stream(data, block_size, batch_size, rng):
    stream = torch.Tensor(data.tolist())
    begins = torch.tensor(rng.integers(0, len(data) - block_size, size=batch_size))
    places = begins.reshape(-1, 1) + torch.arange(block_size)
    return stream[places], stream[places + 1]


@wrong("get_batch", "rng.choice without replacement", "another_way_of_drawing")
def no_offset_twice(data, block_size, batch_size, rng):
    begins = rng.choice(data.shape[0] - block_size, size=batch_size, replace=False)
    x = np.stack([data[at : at + block_size] for at in begins])
    y = np.stack([data[at + 1 : at + block_size + 1] for at in begins])
    return torch.tensor(x), torch.tensor(y)


@wrong("get_batch", "torch's global generator", "private_generator")
def torch_offsets(data, block_size, batch_size, rng):
    begins = torch.randint(0, len(data) - block_size, (batch_size,))
    x = torch.stack([torch.from_numpy(data[at : at + block_size]) for at in begins])
    return x, torch.stack([torch.from_numpy(data[at + 1 : at + block_size + 1]) for at in begins])


@wrong("get_batch", "never draws the last offset", "bound_one_too_low")
def bound_one_lower(data, block_size, batch_size, rng):
    begins = rng.integers(0, len(data) - block_size - 1, size=batch_size)
    x = np.stack([data[at : at + block_size] for at in begins])
    return x, np.stack([data[at + 1 : at + 1 + block_size] for at in begins])
