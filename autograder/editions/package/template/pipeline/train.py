"""Train on prepared token files: alone or under torchrun, from the start or from a checkpoint."""

import os
import sys
import zlib
from pathlib import Path

import numpy as np
import torch
import torch.distributed as dist
from torch.nn import functional as F
from tqdm import tqdm

from .stages import build_rows, rank_rows
from .tiny_gpt import TinyGPT
from .tokenizer import load_tokenizer

WIDTH, LEARNING_RATE = 64, 4e-3
VAL_ROWS = 256  # the validation loss is taken on this many rows at most, evenly spread


class Side:
    """One side of the split: its tokens, which stay on disk, and where each document starts."""

    def __init__(self, data: Path, name: str, block_size: int) -> None:
        self.starts = np.load(data / f"{name}.index.npy")
        path, count = data / f"{name}.bin", int(self.starts[-1])
        dtype = np.dtype(np.min_scalar_type(load_tokenizer().max_token_value))
        if path.stat().st_size != count * dtype.itemsize:
            sys.exit(f"{path} does not match its index. Run `prepare` again.")
        self.tokens = np.memmap(path, dtype, mode="r") if count else np.zeros(0, dtype)
        self.block_size, self.n_rows = block_size, -(-count // block_size)


def ids_in_use(*sides: Side) -> np.ndarray:
    """The model scores only the ids that the corpus has. On a small one, that is much faster."""
    used = np.zeros(load_tokenizer().n_vocab, dtype=bool)
    for side in sides:
        for start in range(0, len(side.tokens), 1_000_000):
            used[side.tokens[start : start + 1_000_000]] = True
    return np.flatnonzero(used)


def summed_loss(
    model: torch.nn.Module, side: Side, rows: np.ndarray, vocabulary: np.ndarray
) -> tuple[torch.Tensor, torch.Tensor]:
    """The sum of the losses on these rows, and the number of targets that were scored."""
    x, y, mask, positions = build_rows(side.tokens, side.starts, rows, side.block_size)
    x, y = np.searchsorted(vocabulary, x), np.where(y < 0, -100, np.searchsorted(vocabulary, y))
    device = next(model.parameters()).device
    x, y, positions = (torch.tensor(part.astype(np.int64)).to(device) for part in (x, y, positions))
    logits = model(x, torch.tensor(mask).to(device), positions)
    return F.cross_entropy(logits.flatten(0, 1), y.flatten(), reduction="sum"), (y >= 0).sum()


@torch.no_grad()
def report(model: TinyGPT, train: Side, val: Side, vocabulary: np.ndarray) -> None:
    if val.n_rows:
        rows = np.linspace(0, val.n_rows - 1, min(val.n_rows, VAL_ROWS)).astype(np.int64)
        batches = np.split(rows, range(8, len(rows), 8))
        losses, counts = zip(*(summed_loss(model, val, batch, vocabulary) for batch in batches))
        print(f"Validation loss: {sum(losses) / sum(counts):.3f}")
    else:
        print("No validation loss: there were too few groups to hold one back.")
    written = model.write(np.searchsorted(vocabulary, train.tokens[:4]).tolist(), 120)
    text = load_tokenizer().decode(vocabulary[written].tolist())
    print("The model writes:\n" + "".join(c if c.isprintable() or c == "\n" else " " for c in text))


def join_ranks() -> tuple[int, int, torch.device]:
    """This process's rank, the number of ranks, and its device: a GPU, if each can have one."""
    device = torch.device("cpu")
    if torch.cuda.device_count() >= int(os.environ.get("LOCAL_WORLD_SIZE", 1)):
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return 0, 1, device
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    return dist.get_rank(), dist.get_world_size(), device


def resume(
    checkpoint: Path, settings: dict[str, int], model: TinyGPT, optimizer: torch.optim.Optimizer
) -> int:
    """Load the checkpoint if there is one, and return the next step."""
    if not checkpoint.exists():
        return 0
    try:
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        changed = [
            f"{name} was {x}, and here it is {settings[name]}"
            for name, x in saved["settings"].items()
            if settings[name] != x
        ]
    except Exception:
        sys.exit(f"{checkpoint} is not a checkpoint of this pipeline. Choose another name.")
    if changed:
        sys.exit(f"In {checkpoint}, {'; '.join(changed)}. Use the same, or choose another name.")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    return saved["step"]


def save(checkpoint: Path, **state: object) -> None:
    """A run that is killed here still has its last checkpoint."""
    partial = checkpoint.with_name(f"{checkpoint.name}.partial")
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, partial)
    partial.replace(checkpoint)


def train(
    data: Path,
    checkpoint: Path,
    steps: int,
    batch_size: int = 8,
    block_size: int = 64,
    save_every: int = 100,
    seed: int = 0,
) -> None:
    if not (data / "train.bin").is_file():
        sys.exit(f"{data} has no train.bin. Make it with `python -m pipeline prepare`.")
    if block_size < 2 or seed < 0:
        sys.exit("--block-size must be 2 or more, and --seed must be 0 or more.")
    rank, world_size, device = join_ranks()
    side, val = Side(data, "train", block_size), Side(data, "val", block_size)
    if side.n_rows < batch_size * world_size:
        sys.exit(f"{data} has only {side.n_rows} rows. Add text, or lower --batch-size.")
    vocabulary = ids_in_use(side, val)
    torch.manual_seed(seed)
    model = TinyGPT(len(vocabulary), block_size, WIDTH).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE)
    settings = {
        "--batch-size times the number of processes": batch_size * world_size,
        "--block-size": block_size,
        "--seed": seed,
        "the data's checksum": zlib.crc32(vocabulary.tobytes() + side.starts.tobytes()),
    }
    first = resume(checkpoint, settings, model, optimizer)
    shared = torch.nn.parallel.DistributedDataParallel(model) if world_size > 1 else model

    title = f"training on {world_size} × {device.type}"
    bar = tqdm(range(first, steps), title, max(first, steps), initial=first, disable=rank > 0)
    for step in bar:
        rows = np.asarray(rank_rows(step, rank, world_size, side.n_rows, batch_size, seed))
        loss, count = summed_loss(shared, side, rows, vocabulary)
        totals = torch.stack([loss.detach(), count.float()])
        if world_size > 1:
            dist.all_reduce(totals)
        # Ranks score different numbers of targets, and their gradients will be averaged.
        optimizer.zero_grad()
        (loss * world_size / totals[1].clamp(min=1)).backward()
        optimizer.step()
        bar.set_postfix(loss=f"{totals[0] / totals[1]:.3f}", refresh=False)
        if rank == 0 and ((step + 1) % save_every == 0 or step + 1 == steps):
            save(
                checkpoint,
                step=step + 1,
                settings=settings,
                model=model.state_dict(),
                optimizer=optimizer.state_dict(),
                vocabulary=torch.tensor(vocabulary),
            )
    if world_size > 1:
        dist.barrier()
        dist.destroy_process_group()
    if rank == 0:
        report(model, side, val, vocabulary)
