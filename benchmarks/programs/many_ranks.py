"""64 processes, each with its own RANK, that launch cpu_tensors.py's kernels. For `tpreport run --target`."""

import multiprocessing
import os

import cpu_tensors


def as_rank(rank):
    os.environ["RANK"] = str(rank)
    cpu_tensors.torch.set_num_threads(1)
    for _ in range(3):
        cpu_tensors.main()


if __name__ == "__main__":
    for rank in range(64):
        process = multiprocessing.get_context("fork").Process(target=as_rank, args=(rank,))
        process.start()
        process.join()
