"""Every table of docs/performance.md, in one run:  python -m benchmarks"""

import subprocess
import sys

for name in ("sweeps", "backtests", "engine", "broker", "reading", "scale", "cluster"):
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
