"""Mistakes that need no kernel of the user's. Each draws the finding that its line names."""

import torch

unset = torch.empty(8, device="cuda")
unset + 1  # uninitialized-read

half_set = torch.empty(4, 4, device="cuda")
half_set[:, :2] = 0
half_set[:, :2].sum()
half_set.t().contiguous()[:2].sum()
half_set.t().contiguous()[1:3].sum()  # uninitialized-read

shared = torch.zeros(8, device="cuda")
torch.cuda.synchronize()
with torch.cuda.stream(torch.cuda.Stream()):
    shared[:4] += 1
shared[4:] += 1
shared.sum()  # stream-race
torch.cuda.synchronize()

pinned = torch.empty(8).pin_memory()
pinned.copy_(shared, non_blocking=True)
pinned.numpy()[0]  # missing-sync
