"""The one runner for parallel work: Dask, on a local cluster or an existing one."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from operator import length_hint
from typing import TypeVar

import dask
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, as_completed
from distributed.comm import get_address_host_port
from tqdm import tqdm

Job = TypeVar("Job")
Result = TypeVar("Result")

JOBS_AHEAD_PER_WORKER = 4
DASK_SETTINGS = {
    # LAL holds the interpreter for minutes on a long waveform, which is not a dead worker.
    "distributed.scheduler.worker-ttl": None,
    "distributed.admin.tick.limit": "1h",
    "distributed.admin.large-graph-warning-threshold": "1TB",  # jobs carry their data on purpose
    "distributed.worker.profile.enabled": False,  # its history grows by 10 MB a minute
}


@dataclass(frozen=True)
class Runner:
    """Runs jobs on the Dask `scheduler` at that address, or on `workers` local processes.

    Jobs and results travel through Dask, so workers need no shared file system.
    """

    scheduler: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        if self.scheduler:  # Dask itself would retry a misspelled address for a minute
            try:
                get_address_host_port(self.scheduler)
            except ValueError as error:
                raise ValueError(
                    f"scheduler {self.scheduler!r} is not an address like tcp://HOST:PORT: {error}"
                ) from error

    def map(
        self, function: Callable[[Job], Result], jobs: Iterable[Job], title: str, count: int = 0
    ) -> Iterator[tuple[Job, Result]]:
        """Yield each job with its result as it finishes, under a progress bar.

        Jobs that are made on demand need their `count`.
        """
        if not (count := count or length_hint(jobs)):
            return
        with ExitStack() as stack:
            client = self._connect(stack, count)
            bar = stack.enter_context(tqdm(total=count, desc=title, smoothing=0.02))
            waiting, finishing = iter(jobs), as_completed(loop=client.loop)
            running: dict[Future, Job] = {}
            while True:
                # Few jobs at a time, so that results never pile up in memory.
                room = JOBS_AHEAD_PER_WORKER * max(len(client.nthreads()), 1) - len(running)
                for job in islice(waiting, max(room, 0)):
                    future = client.submit(function, job, pure=False)
                    running[future] = job
                    finishing.add(future)
                if not running:
                    return
                future = next(finishing)
                try:
                    result = future.result()
                except KilledWorker as error:
                    raise ChildProcessError(
                        f"a job of {title!r} keeps killing its workers: it crashes, "
                        "or runs out of memory"
                    ) from error
                yield running.pop(future), result
                bar.update()

    def _connect(self, stack: ExitStack, jobs: int) -> Client:
        stack.enter_context(dask.config.set(DASK_SETTINGS))
        cluster = self.scheduler or stack.enter_context(
            LocalCluster(
                n_workers=min(self.workers or CPU_COUNT, jobs),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                memory_limit=None,
                silence_logs=logging.CRITICAL,
            )
        )
        return stack.enter_context(Client(cluster, set_as_default=False))
