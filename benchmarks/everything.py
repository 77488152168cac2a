"""Run every benchmark in turn. It takes about three hours on two cores."""

import subprocess
import sys
from pathlib import Path

NAMES = "accuracy network fairness bodies avatars video loops commands serving scale cluster"

if __name__ == "__main__":
    failed = []
    for name in NAMES.split():
        print(f"\n# {name}\n", flush=True)
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
