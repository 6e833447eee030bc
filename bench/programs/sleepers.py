#!/usr/bin/python3
"""The load of the kernel_event benchmark in SimPy. Prints the nanoseconds for one event."""

import random
import statistics
import time
from collections.abc import Iterator

import simpy  # type: ignore

SLEEPERS = 8
LONGEST_SLEEP_NS = 1_000_000
EVENTS = 200_000


def sleep_for_ever(world: simpy.Environment) -> Iterator[object]:
    while True:
        yield world.timeout(random.random() * LONGEST_SLEEP_NS)


def nanoseconds_per_event() -> float:
    world = simpy.Environment()
    for _ in range(SLEEPERS):
        world.process(sleep_for_ever(world))
    start = time.perf_counter_ns()
    for _ in range(EVENTS):
        world.step()
    return (time.perf_counter_ns() - start) / EVENTS


if __name__ == "__main__":
    print(statistics.median(nanoseconds_per_event() for _ in range(5)))
