"""Records program.py into logs/, for sm_90 (on the GPU, if there is one) and for gfx942.

The logs are committed, so they are rewritten to name neither this machine nor its folders.
"""

import base64
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zlib
from pathlib import Path

import torch

HERE = Path(__file__).parent
WORKPLACE = Path(tempfile.gettempdir(), "example")


def neutral(text):
    text = text.replace(sysconfig.get_path("purelib"), "/opt/site-packages")
    return text.replace(sysconfig.get_path("stdlib"), "/opt/lib/python3")


def rewrite(line):
    record = json.loads(neutral(line))
    if "tpreport" in record:
        record = {key: value for key, value in record.items() if key not in ("user", "host", "home")}
    elif isinstance(record, dict) and record["type"] == "stage":
        text = neutral(zlib.decompress(base64.b64decode(record["text"])).decode())
        record["text"] = base64.b64encode(zlib.compress(text.encode(), 9)).decode()
    return json.dumps(record, separators=(",", ":")) + "\n"


def main():
    WORKPLACE.mkdir()
    try:
        shutil.copy(HERE / "program.py", WORKPLACE)
        for name, target in (("nvidia", None if torch.cuda.is_available() else "sm_90"), ("amd", "gfx942")):
            options = ["--target", target] if target else ["--timing"]
            environment = os.environ | {"TRITON_CACHE_DIR": str(WORKPLACE / "cache")}
            environment |= {"CUDA_VISIBLE_DEVICES": ""} if target else {}
            command = [sys.executable, "-m", "tpreport", "run", "-o", name, "--sass", "--statistics", "--blobs"]
            command += ["--blob-limit", "16KB", *options, "--", sys.executable, "program.py"]
            result = subprocess.run(command, cwd=WORKPLACE, env=environment, capture_output=True, text=True)
            assert "incompatible dimensions" in result.stderr, result.stderr
        shutil.rmtree(HERE / "logs", ignore_errors=True)
        for name in ("nvidia", "amd"):
            shutil.copytree(WORKPLACE / name / "saved_tensors", HERE / "logs/saved_tensors", dirs_exist_ok=True)
            lines = [
                line for log in sorted((WORKPLACE / name).glob("*.ndjson")) for line in log.read_text().splitlines()
            ]
            (HERE / "logs" / f"{name}.ndjson").write_text("".join(map(rewrite, lines)))
        (HERE / "logs/saved_tensors/bytes_used").unlink()
    finally:
        shutil.rmtree(WORKPLACE)


if __name__ == "__main__":
    main()
