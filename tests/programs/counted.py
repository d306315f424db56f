"""counted.py PROGRAM: runs it under a target, and prints as JSON how often each kernel reached the stand-in driver."""

import json
import runpy
import sys
from collections import Counter

import triton

Launcher = triton.runtime.driver.active.launcher_cls
counts = Counter()
launch = Launcher.__call__


def remember_name(self, source, metadata):
    self.name = metadata.name


def count(self, *args):
    counts[self.name] += 1
    launch(self, *args)


Launcher.__init__, Launcher.__call__ = remember_name, count
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
print(json.dumps(counts))
