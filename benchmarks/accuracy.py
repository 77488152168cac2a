"""Print the tables of docs/accuracy.md, or with --quick, check the figures that must hold.

python benchmarks/accuracy.py [sets] [papers] [--quick]
"""

import shutil
import sys
import tempfile
from pathlib import Path

from resight import evaluate
from resight.salience.methods import METHODS

from timing import DATA, MARKET, SPLITS, VIPER

FLOORS = {"patmatch": 20, "sdc-knn": 24.5, "pridd": 25, "adaptive": 27}
LEARNED_FLOOR = 55


def quick():
    found = evaluate(VIPER, splits=SPLITS, method=list(FLOORS), mask="body", trials=3)
    for result in found.methods:
        print(f"{result.method}: rank 1 is {result.rank1:.1f}, at least {FLOORS[result.method]}")
    learned = evaluate(VIPER, trials=3).rank1
    print(f"learned, random halves: rank 1 is {learned:.1f}, at least {LEARNED_FLOOR}")
    return learned < LEARNED_FLOOR or any(r.rank1 < FLOORS[r.method] for r in found.methods)


def table(title, folder, methods, **options):
    print(
        f"\n{title}\n\n| Method | Rank 1 | 5 | 10 | 20 | mAP | Salience, a trial |\n{'|---' * 7}|"
    )
    for r in evaluate(folder, method=methods, **options).methods:
        rest = " | ".join(f"{figure:.1f}" for figure in (r.rank5, r.rank10, r.rank20, r.map))
        first = f"{r.rank1:.1f} ± {r.spread.rank1:.1f}"
        print(f"| `{r.method}` | {first} | {rest} | {r.salience_seconds:.1f} s |", flush=True)
        if r.calibration_error is not None:
            print(f"Calibration error {r.calibration_error:.3f}")


def pku_folders(folder):
    for path in (DATA / "pku-reid").rglob("*.png"):
        target = folder.joinpath(*path.stem.split("_")[:2])
        target.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    return folder


def market_part(folder):
    """Take every fourth person and distractor."""
    for part in ("bounding_box_train", "bounding_box_test", "query"):
        (folder / part).mkdir()
        for i, path in enumerate(sorted((MARKET / part).glob("*.jpg"))):
            person = int(path.name.split("_")[0])
            if (person if person > 0 else i) % 4 == 0:
                shutil.copy(path, folder / part)
    return folder


def sets():
    both = ["learned", "pridd"]
    table("VIPeR, random halves", VIPER, both, mask="body")
    table("The same, 316 confirmed pairs", VIPER, "learned", confirmed=316)
    table("CUHK03 part", DATA / "cuhk03-part", both, mask="body")
    for title, gather in (("PKU-Reid", pku_folders), ("A quarter of Market-1501", market_part)):
        with tempfile.TemporaryDirectory() as name:
            table(title, gather(Path(name)), both, mask="body")


def papers():
    few = ["adaptive", "pridd", "sdc-knn", "patmatch"]
    for mask in ("body", "none"):
        table(f"VIPeR, published splits, mask {mask}", VIPER, [*METHODS], splits=SPLITS, mask=mask)
    exact = {"dimensions": 0}
    table("The same, mask body, exact", VIPER, few[1:], splits=SPLITS, mask="body", settings=exact)
    table("VIPeR, random halves, mask body", VIPER, few, mask="body")
    table("The same, mask silhouette", VIPER, few[:2], mask="silhouette")
    table("CUHK03 part, mask body", DATA / "cuhk03-part", few, mask="body")
    table("The same, shortlist 1000", DATA / "cuhk03-part", few[:1], shortlist=1000)
    with tempfile.TemporaryDirectory() as name:
        table("PKU-Reid, mask body", pku_folders(Path(name)), few, mask="body")


if __name__ == "__main__":
    if "--quick" in sys.argv:
        sys.exit(quick())
    for job in (sets, papers):
        if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
            job()
