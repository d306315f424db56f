"""Ways for a process to end: python process_ends.py WAY.

Each way that `children` lists happens in a child of its own, whose rank is its place in the list.
"""

import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress


def launch(*_):
    import light

    light.launch()


def aborts():
    launch()
    os.abort()


def segfaults():
    launch()
    os.kill(os.getpid(), signal.SIGSEGV)


def runs_out_of_memory():
    launch()
    os.kill(os.getpid(), signal.SIGKILL)


def is_terminated():
    launch()
    os.kill(os.getpid(), signal.SIGTERM)


def leaves():
    launch()
    os._exit(3)


def while_compiling(block, end):
    """Calls `end` when LLVM IR is due."""
    import light
    from triton.backends.nvidia.compiler import CUDABackend

    CUDABackend.make_llir = lambda *arguments: end()
    light.launch(light.zeros, block)


def aborts_compiling():
    while_compiling(2, os.abort)


def exits_compiling():
    while_compiling(4, lambda: os._exit(0))


def is_terminated_compiling():
    while_compiling(8, lambda: os.kill(os.getpid(), signal.SIGTERM))


def children():
    launch()
    ways = [aborts, segfaults, runs_out_of_memory, is_terminated, leaves]
    ways += [aborts_compiling, exits_compiling, is_terminated_compiling]
    for rank, way in enumerate(ways):
        os.environ["RANK"] = str(rank)
        child = multiprocessing.get_context("fork").Process(target=way)
        child.start()
        child.join()


def child_aborts():
    """This process never imports Triton."""
    subprocess.run([sys.executable, __file__, "aborts"], check=False)


def serve(ready):
    launch()
    ready.send(True)
    time.sleep(100)


def start_server(method):
    context = multiprocessing.get_context(method)
    receiver, sender = context.Pipe()
    server = context.Process(target=serve, args=(sender,), daemon=True)
    server.start()
    receiver.recv()
    return server


def stops_workers():
    start_server("forkserver")  # as a daemon, it is terminated at exit
    launch()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        pool.map(launch, range(4))
    killed = start_server("fork")
    killed.kill()
    killed.join()
    sys.exit(1)


def loses_descriptors():
    launch()
    os.closerange(3, 1024)
    with open("closed.txt", "w") as file:
        launch()
        file.write("mine")
    with open("replaced.txt", "w") as file:
        numbers = range(file.fileno() + 1, 512)
        for number in numbers:
            os.dup2(file.fileno(), number)
        if os.fork() == 0:  # a child closes its parent's log, and must not close these
            with suppress(OSError):
                for number in numbers:
                    os.fstat(number)
                file.write("all ")
                file.flush()
            os._exit(0)
        os.wait()
        launch()
        file.write("mine")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    globals()[sys.argv[1]]()
