"""scores_page.py [speed|grouping|coverage]...: measures those again, and writes docs/scores.md."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
RECORDED = Path(__file__).with_name("recorded.json")
SPEED = "score --python --plan --seeds 1 --only speed"
SETS = {
    "classic": "Need one unusual thing, such as a tie, a NaN or a length",
    "production": "Sit in a fast path for the shapes of models, or in a cache",
    "reported": "Follow a public bug report, with the limits that its owner would declare",
}
GROUPING = {
    "Faults reached; most others need larger calls": r"(\d+ of \d+) mutants gave",
    "Findings for each": r"([\d.]+) each, and",
    "Findings for one, at most": r"(\d+) at most",
    "Accepted faults that gave a new finding on another seed": r"(\d+) gave a new finding",
    "Pairs": r"(\d+) pairs in one operator",
    "Pairs merged": r"(\d+) were taken for one",
    "Pairs in which the second was hidden": r"(\d+) hid the second",
}
PAGE = """\
# Scores

`docs/generate.py` writes this page from `fuzz/score/recorded.json`, which
`fuzz/score/scores_page.py` updates.

A fuzzer that passes proves nothing until it is seen to catch faults. `targets/mutants/` holds
small kernels, each with one planted mistake of a kind that has shipped somewhere. tiebreak was
tuned with all of them in view, so expect other faults to take longer. Calls are counted and not
timed, so these figures do not depend on the machine's speed.

## How soon a fault is found

This is a default `check`, by `./run {command}`.

| Set | Its faults | Found | Within 100 calls | Median calls |
|---|---|--:|--:|--:|
{speed}

Each search starts from nothing, under `strict`, with only the faulty operator. It ends at the
first failure, before any shrinking, or counts as a miss when the run is over. Every call counts,
whether or not it was answered, and a hang counts once it has lasted 1 s. A last search on the
correct kernels must find nothing. Two more faults need over 2^31 and 2^32 bytes. They are left out
here and in CI, and `./run score --huge --time 600 --seeds 1` runs them.

Without `--plan`, `./run score` also runs three baselines: `no-sweep` is libFuzzer alone,
`raw-bytes` is libFuzzer with its bytes read as the elements, and `uniform` is random tensors. The
last two have no layouts or repeated calls, but borrow tiebreak's shapes, attributes, indices and
judge.

## Whether one fault is one finding

`./run score --only grouping` fuzzes each fault for 1,000 cases of up to 5,000 elements, or 70,000
if those do not reach it. It accepts the findings into a file, and runs again on 5 other seeds.

Then it plants pairs of faults in one operator. A pair is *merged* unless each fault has a finding
of its own. The second is *hidden* if, with the first one's file, no new finding shows it. Both
counts include a second fault that the run did not reach behind the first.

| Measure | `--seed 1` | `--seed 31` |
|---|--:|--:|
{grouping}

Grouping was tuned at seed 1, so seed 31 is the better guide. The status is 1 above 1.05 findings
for each fault or 2% of pairs merged, or for any new finding or hidden fault. CI runs only a few
faults.

A fault at the level of rounding is often several findings. A known fault whose entry has no `rule`
hides a second one that has the same signature, or whose cases shrink into it.

## What the corpus covers

`./run corpus coverage` replays the committed corpus alone under llvm-cov. It ran on {machine}.

| Folder | Lines | Branches |
|---|--:|--:|
{coverage}
"""


def parse_speed(output: str) -> dict[str, list[int]]:
    """For each set: its faults, those found, those found within 100 calls, and the median calls."""
    totals = r"found, of (\d+) +(\d+)\nwithin 100 calls +(\d+)\nmedian +\S+ s +(\d+)"
    found = re.findall(r"^(\w+): time, calls.*?" + totals, output, re.MULTILINE | re.DOTALL)
    return {name: list(map(int, figures)) for name, *figures in found}


def parse_grouping(output: str) -> list[str]:
    return [re.findall(pattern, output)[-1] for pattern in GROUPING.values()]


def parse_coverage(output: str) -> dict[str, list[str]]:
    totals = re.findall(r"^TOTAL .* (\S+%) +\d+ +\d+ +(\S+%) *$", output, re.MULTILINE)
    return dict(zip(["reference/", "targets/highway/"], map(list, totals), strict=True))


def _run(task: str) -> str:
    """A score that misses its bounds is recorded like any other."""
    done = subprocess.run([ROOT / "run", *task.split()], stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"./run {task} failed")
    return done.stdout


def _measure(what: str) -> Any:
    if what == "speed":
        return parse_speed(_run(SPEED))
    if what == "grouping":
        return [parse_grouping(_run(f"score --only grouping --seed {seed}")) for seed in (1, 31)]
    if what == "coverage":
        cpu = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
        return {"machine": cpu, "folders": parse_coverage(_run("corpus coverage"))}
    raise SystemExit(__doc__)


def _rows(rows: Any) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def page(recorded: dict[str, Any] | None = None) -> str:
    recorded = recorded or json.loads(RECORDED.read_text())
    speed = {name: recorded["speed"][name] for name in SETS}
    return PAGE.format(
        command=SPEED,
        speed=_rows(
            (f"`{name}`", SETS[name], f"{found} of {count}", *calls)
            for name, (count, found, *calls) in speed.items()
        ),
        grouping=_rows(zip(GROUPING, *recorded["grouping"])),
        machine=recorded["coverage"]["machine"],
        coverage=_rows(
            (f"`{f}`", *shares) for f, shares in recorded["coverage"]["folders"].items()
        ),
    )


if __name__ == "__main__":
    figures = json.loads(RECORDED.read_text()) | {what: _measure(what) for what in sys.argv[1:]}
    (ROOT / "docs/scores.md").write_text(page(figures))
    RECORDED.write_text(json.dumps(figures, indent=1) + "\n")
