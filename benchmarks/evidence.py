"""Runs voxaudit on the open corpora, and writes the evidence pages in docs/ from the results.

Each run is kept under --out. The same command later redoes only what is missing or out of date.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from evidence_page import write_audits_page, write_nusd_page
from evidence_runs import AUDIT_CHAINS, NETWORK_CHAINS, missing_manifests, run_chain

ROOT = Path(__file__).resolve().parents[1]
PAGES = {"audits": (AUDIT_CHAINS, write_audits_page), "nusd": (NETWORK_CHAINS, write_nusd_page)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with a folder for each corpus")
    parser.add_argument("--out", type=Path, default=Path("results/evidence"))
    parser.add_argument("--cores", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--pages", nargs="+", choices=[*PAGES], default=[*PAGES])
    arguments = parser.parse_args()
    chains = [chain for page in arguments.pages for chain in PAGES[page][0]]
    corpora, out = arguments.corpora.resolve(), arguments.out.resolve()
    if missing := missing_manifests(corpora, chains):
        sys.exit(f"{corpora}: it lacks {', '.join(missing)}. See docs/evidence.md.")
    each = max(1, arguments.cores // len(chains))
    with ThreadPoolExecutor(arguments.cores) as pool:
        ended = pool.map(lambda chain: run_chain(chain, corpora, out, each), chains)
        faults = [fault for fault in ended if fault]
    if faults:
        sys.exit("\n".join([*faults, "No page was changed."]))
    for page in arguments.pages:
        PAGES[page][1](out, ROOT)
    print(f"The pages are in {ROOT / 'docs'}")


if __name__ == "__main__":
    main()
