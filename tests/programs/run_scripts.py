"""Runs reproducers in forks of one process, which saves importing torch for each. Standard input names them."""

import json
import multiprocessing
import os
import runpy
import sys
import tempfile
import traceback

import torch  # noqa: F401
import triton  # noqa: F401


def run(script):
    with tempfile.TemporaryFile("w+") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        sys.argv = [script, *(flag.replace("{}", script) for flag in flags)]
        status = 0
        try:
            runpy.run_path(script, run_name="__main__")
        except SystemExit as leaving:
            status = int(leaving.code or 0)
        except BaseException:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        sys.stderr.flush()
        output.seek(0)
        return status, output.read()


if __name__ == "__main__":
    scripts, flags = json.load(sys.stdin)
    for name in [name for name in sys.modules if name.startswith("tpreport")]:
        del sys.modules[name]
    sys.modules["tpreport"] = None
    with multiprocessing.get_context("fork").Pool(min(os.cpu_count(), 8), maxtasksperchild=1) as pool:
        print(json.dumps(dict(zip(scripts, pool.map_async(run, scripts, chunksize=1).get(900)))))
