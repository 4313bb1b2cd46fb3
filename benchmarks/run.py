"""Run benchmarks and print Markdown tables:  python -m benchmarks.run [NAME ...]

`pipeline` compares text to relations with its baselines. Every other module here has a function
`measure` that gives the seconds of each of its cases.
"""

import importlib
import pkgutil
import subprocess
import sys
import time
from pathlib import Path

from subevent_core.training.experiments.results import hardware, markdown_table


def main(names: list[str]) -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "subevent_core", "--help"], capture_output=True, check=True
    )
    print(f"{hardware()}. `subevent --help` took {time.perf_counter() - start:.2f} s.")
    for name in names or found:
        module = importlib.import_module(f"benchmarks.{name}")
        tables = module.tables() if hasattr(module, "tables") else []
        if hasattr(module, "measure") and (cases := module.measure()):
            tables = [[{name: case, "s": f"{seconds:.3f}"} for case, seconds in cases.items()]]
        for rows in tables:
            print(f"\n{markdown_table(rows)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
