"""peer_linkage.py scipy|fastcluster TABLE: prints each launch's cluster, named as tbpoint names it."""

import sys

import numpy
from scipy.cluster import hierarchy


def main(library: str, table: str) -> None:
    link = hierarchy.linkage if library == "scipy" else __import__(library).linkage
    counts = numpy.loadtxt(table, delimiter=",", skiprows=1, usecols=(1, 2, 3))
    labels = hierarchy.fcluster(link(counts / counts.mean(axis=0), "complete"), 0.1, "distance")
    earliest: dict[int, int] = {}
    print("\n".join(str(earliest.setdefault(label, launch)) for launch, label in enumerate(labels)))


if __name__ == "__main__":
    main(*sys.argv[1:])
