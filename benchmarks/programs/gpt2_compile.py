"""Training steps of a small GPT-2 under torch.compile. Needs a GPU and transformers."""

import torch
from transformers import GPT2Config, GPT2LMHeadModel

model = GPT2LMHeadModel(GPT2Config(vocab_size=5000, n_embd=384, n_layer=3, n_head=6, use_cache=False)).cuda()
step, optimiser = torch.compile(model), torch.optim.SGD(model.parameters(), lr=1e-3)
for length in (100, 160, 230) * 25:
    tokens = torch.randint(5000, (4, length), device="cuda")
    with torch.autocast("cuda", torch.bfloat16):
        loss = step(input_ids=tokens, labels=tokens).loss
    loss.backward()
    optimiser.step()
    optimiser.zero_grad()
torch.cuda.synchronize()
