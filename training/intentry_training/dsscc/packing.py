"""Packs messages into rows of one width, so that almost no arithmetic is spent on padding."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from intentry.vectors import Ints

_MIN_WIDTH = 32
# Few distinct shapes: the CPU's matrix library keeps a compiled kernel for each one it meets.
_WIDTH_STEP, _ROW_STEP = 16, 16
_HIDDEN = -1e4


@dataclass(frozen=True)
class Packing:
    """Where the tokens of some messages, listed end to end, sit in a (rows, width) grid."""

    rows: int
    width: int
    places: Ints  # (tokens,) into the flattened grid
    owners: Ints  # (tokens,) which message

    @classmethod
    def of(cls, lengths: Ints) -> Packing:
        """Best fit, longest message first."""
        width = max(_MIN_WIDTH, _round_up(int(lengths.max()), _WIDTH_STEP))
        rows_with_room: list[list[int]] = [[] for _ in range(width + 1)]
        starts, rows = np.empty(len(lengths), np.int64), 0
        for message in np.argsort(-lengths, kind="stable").tolist():
            length = room = int(lengths[message])
            while room < width and not rows_with_room[room]:
                room += 1
            if room == width:
                row, rows = rows, rows + 1
            else:
                row = rows_with_room[room].pop()
            starts[message] = row * width + width - room
            rows_with_room[room - length].append(row)
        owners = np.repeat(np.arange(len(lengths)), lengths)
        rows = _round_up(rows, _ROW_STEP if rows > 2 * _ROW_STEP else 4)
        return cls(rows, width, spans(starts, lengths), owners)

    def grid(self, values: Ints, empty: int, device: torch.device) -> Tensor:
        """One value a token, laid out as (rows, width)."""
        cells = np.full(self.rows * self.width, empty, np.int64)
        cells[self.places] = values
        return torch.from_numpy(cells).view(self.rows, self.width).to(device)

    def attention_bias(self, like: Tensor, positions: Ints, position_bias: Tensor | None) -> Tensor:
        """Hides each message's tokens from the others in its row."""
        owners = self.grid(self.owners, -1, like.device)
        bias = (owners[:, None, :, None] != owners[:, None, None, :]).to(like.dtype) * _HIDDEN
        if position_bias is None:
            return bias
        at = self.grid(positions, 0, like.device)
        return bias + position_bias.to(like)[:, at[:, :, None], at[:, None, :]].transpose(0, 1)

    def pool(self, states: Tensor, weights: np.ndarray) -> Tensor:
        """Each message's weighted sum of its tokens: (rows, width, d) to (messages, d)."""
        first = self.places[np.flatnonzero(np.diff(self.owners, prepend=-1))]
        # A message has at least two tokens, so half its first column is a slot of its own.
        slots = torch.from_numpy(first // 2).to(states.device)
        shares = np.zeros((self.rows * self.width // 2, self.width), np.float32)
        shares[first[self.owners] // 2, self.places % self.width] = weights
        pooled = torch.from_numpy(shares).to(states).view(self.rows, -1, self.width) @ states
        return pooled.flatten(0, 1).index_select(0, slots).float()


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, of each length, end to end."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def _round_up(number: int, step: int) -> int:
    return -(-number // step) * step
