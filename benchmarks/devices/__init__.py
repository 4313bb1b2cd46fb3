"""Check every path that can run on a GPU against the CPU:  python -m benchmarks.devices [DEVICE]"""
