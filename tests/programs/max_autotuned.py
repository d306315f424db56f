"""Matrix products with epilogues under max-autotune. Inductor's 128 x 128 x 128 template, with its four stages,
needs more shared memory than an H100 has."""

import torch
import torch._inductor.config

STEPS = 3

torch._inductor.config.max_autotune_gemm_backends = "TRITON"  # so that a template wins
torch._inductor.config.max_autotune_prune_choices_based_on_shared_mem = False


@torch.compile(mode="max-autotune-no-cudagraphs")
def layers(x, up, down):
    hidden = torch.relu(x @ up)
    return torch.softmax((hidden @ down).float() * 0.1, -1)


if __name__ == "__main__":
    shapes = [(2048, 1024), (1024, 4096), (4096, 1024)]
    tensors = [torch.randn(shape, device="cuda", dtype=torch.float16) for shape in shapes]
    for _ in range(STEPS):
        layers(*tensors)
    torch.cuda.synchronize()
