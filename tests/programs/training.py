"""training.py MODEL [LAYERS]: trains on the GPU for a few steps, and prints a digest of the last loss and gradients.

With TAKE_TURNS set it goes on: each line on stdin is a number of steps, and it answers with their milliseconds each.
The models are narrow, so that the host sets the pace, which is where recording costs most.
"""

import hashlib
import os
import sys
import time

import torch

FIRST_STEPS = 6


def encoder(layers, mode=None):
    layer = torch.nn.TransformerEncoderLayer(256, 4, 1024, dropout=0.0, batch_first=True, norm_first=True)
    model = torch.nn.TransformerEncoder(layer, layers or 6, enable_nested_tensor=False).cuda().bfloat16()
    compiled = torch.compile(model, mode=mode)
    x = torch.randn(8, 128, 256, device="cuda", dtype=torch.bfloat16)
    return model, lambda: compiled(x).float().square().mean()


def llama(layers, with_liger):
    from transformers import LlamaConfig, LlamaForCausalLM

    if with_liger:
        from liger_kernel.transformers import apply_liger_kernel_to_llama

        apply_liger_kernel_to_llama()
    config = LlamaConfig(
        vocab_size=4096,
        hidden_size=512,
        intermediate_size=1408,
        num_hidden_layers=layers or 32,
        num_attention_heads=8,
        use_cache=False,
    )
    model = LlamaForCausalLM(config).cuda().bfloat16()
    forward = model if with_liger else torch.compile(model)
    tokens = torch.randperm(4096, device="cuda")[:256].view(4, 64)  # no two alike, so that atomics add in one order
    return model, lambda: forward(input_ids=tokens, labels=tokens).loss


MODELS = {
    "encoder": encoder,
    "encoder-graphs": lambda layers: encoder(layers, "reduce-overhead"),
    "llama-compiled": lambda layers: llama(layers, with_liger=False),
    "llama-liger": lambda layers: llama(layers, with_liger=True),
}


def main(name, layers="0"):
    torch.manual_seed(0)
    model, loss_of = MODELS[name](int(layers))

    def train(steps):
        for _ in range(steps):
            model.zero_grad()
            loss = loss_of()
            loss.backward()
        torch.cuda.synchronize()
        return loss.detach()

    results = [train(FIRST_STEPS), *(parameter.grad for parameter in model.parameters())]
    print(hashlib.sha256(b"".join(one.float().cpu().numpy().tobytes() for one in results)).hexdigest(), flush=True)
    for line in sys.stdin if os.environ.get("TAKE_TURNS") else ():
        start = time.perf_counter()
        train(int(line))
        print((time.perf_counter() - start) / int(line) * 1e3, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
