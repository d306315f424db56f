from helpers import EXAMPLE_LOGS, cli, counts, execute

import tpreport


def test_tritonparse_reads_the_export(tmp_path):
    cli("export", EXAMPLE_LOGS, "-o", tmp_path / "export")
    execute("tritonparseoss", "parse", tmp_path / "export", "--all-ranks", "-o", tmp_path / "parsed")
    expected = {name: found for name, found in counts(tpreport.read(EXAMPLE_LOGS)).items() if name != "add_bias"}
    assert counts(tpreport.read(tmp_path / "export")) == counts(tpreport.read(tmp_path / "parsed")) == expected
    listed = execute("tritonparseoss", "info", next((tmp_path / "export").glob("*.ndjson"))).stdout
    assert all(name in listed for name in expected)
    assert "not empty" in cli("export", EXAMPLE_LOGS, "-o", tmp_path / "export", status=2).stderr


def test_views_and_blobs_survive_the_export(recorded, tmp_path):
    def launches(logs):
        run = tpreport.read(logs, kernels=["strided_copy", "overlapping_views", "host_descriptor_copy", "add"])
        return [
            (
                path,
                tensor.shape,
                tensor.strides,
                tensor.offset,
                tensor.misalignment,
                tensor.storage,
                launch.data[path].blob,
            )
            for kernel in run.kernels
            for launch in kernel.launches
            for path, tensor in launch.call.tensors().items()
        ]

    cli("export", recorded("zoo.py", "sm_90"), "-o", tmp_path / "export")
    assert launches(tmp_path / "export") == launches(recorded("zoo.py", "sm_90"))
