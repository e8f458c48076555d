"""Every figure that has a target, but those of a race. Run it on an idle machine.

    MLCORE_DATA=FOLDER python -m benchmarks

The exit status is 1 if a target is missed or a benchmark fails.
"""

import subprocess
import sys

BENCHMARKS = (
    "lc_rakel_speed",
    "ensembles_speed",
    "mll_bct_speed",
    "responsiveness",
    "loading",
    "scale",
    "memory",
    "text",
    "predicting",
    "suspects",
    "tagging",
)


def main() -> bool:
    missed = []
    for name in BENCHMARKS:
        print(f"\n== python -m benchmarks.{name}", flush=True)
        # In a process of its own, none inherits another's imports, threads or peak memory.
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
            missed.append(name)
    print(f"\nNot met: {', '.join(missed)}." if missed else "\nEvery target is met.")
    return not missed


if __name__ == "__main__":
    sys.exit(not main())
