"""Long jobs on a scheduler that the user started."""

import ctypes
import logging
import math
import time

import dask
import pytest
from distributed import Client, LocalCluster

from pycbc_mlgw.parallel import PatientScheduler, Runner

WORKER_TTL = 0.5
# Dask waits for ten heartbeats, which is five seconds, however short the limit.
LONG_JOB_SECONDS = 7


@pytest.fixture(scope="module")
def cluster():
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}):
        cluster = LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
            scheduler_kwargs={"worker_ttl": WORKER_TTL, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        )  # fmt: skip
    with cluster:
        yield cluster


def wait_for_plugins(scheduler, count):
    deadline = time.monotonic() + 20
    while sum(isinstance(each, PatientScheduler) for each in [*scheduler.plugins.values()]) > count:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_job_that_holds_the_interpreter_outlives_the_schedulers_limit(cluster):
    def hold_the_interpreter(seconds):
        ctypes.PyDLL(None).sleep(seconds)
        return seconds

    workers, jobs = set(cluster.scheduler.workers), [0, LONG_JOB_SECONDS]
    done = Runner(cluster.scheduler_address).map(hold_the_interpreter, jobs, "long")
    assert sorted(result for _, result in done) == jobs
    assert set(cluster.scheduler.workers) == workers
    wait_for_plugins(cluster.scheduler, 0)
    assert cluster.scheduler.worker_ttl == WORKER_TTL


def test_the_limit_returns_when_the_last_command_leaves(cluster):
    first, second = (Runner(cluster.scheduler_address).map(abs, [1, 2], "short") for _ in "12")
    next(first), next(second)
    Client(cluster, set_as_default=False).close()  # somebody else's
    first.close()
    wait_for_plugins(cluster.scheduler, 1)
    assert cluster.scheduler.worker_ttl == math.inf
    second.close()
    wait_for_plugins(cluster.scheduler, 0)
    assert cluster.scheduler.worker_ttl == WORKER_TTL
