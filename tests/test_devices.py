import os
import subprocess
import sys

import pytest
import torch

from subevent_core import InputError, paths
from subevent_core.nn import hardware
from subevent_core.nn.lstm import ReaderConfig, SentenceReader, Sentences


def test_every_path_agrees_with_the_cpu_and_needs_no_download(tmp_path):
    """On a GPU if there is one. Else the CPU plays its part, with a GPU's batches."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.devices", device, "--quick"],
        cwd=paths.PROJECT,
        env=os.environ
        | {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Training the parser" in done.stdout


def test_apples_gpu_takes_the_encoder_alone(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(InputError, match="not available"):
        hardware.choose_device("mps")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    device = hardware.choose_device("mps")
    assert (device.type, hardware.for_heads(device).type) == ("mps", "cpu")
    assert hardware.choose_dtype(device) == torch.float32


def test_the_lstm_stays_in_full_precision_under_autocast():
    reader, seen = SentenceReader(ReaderConfig(encoders={}, width=4, hidden=4)), []
    reader.ahead[0].register_forward_hook(lambda _, given, output: seen.append(output[0].dtype))
    with hardware.mixed_precision(torch.device("cpu"), torch.bfloat16):
        reader(Sentences.pad([torch.randn(3, 4)]))
    assert seen == [torch.float32]
