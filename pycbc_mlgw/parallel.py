"""The one runner for parallel work: Dask, on a local cluster or an existing one."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from operator import length_hint

import dask
from dask.system import CPU_COUNT
from distributed import (
    Client,
    Future,
    KilledWorker,
    LocalCluster,
    Scheduler,
    SchedulerPlugin,
    as_completed,
)
from distributed.comm import get_address_host_port
from tqdm import tqdm

JOBS_AHEAD_PER_WORKER = 4
DASK_SETTINGS = {
    "distributed.admin.tick.limit": "1h",  # LAL holds the interpreter for minutes
    "distributed.admin.large-graph-warning-threshold": "1TB",  # jobs carry their data on purpose
    "distributed.worker.profile.enabled": False,  # its history grows by 10 MB a minute
    # With Dask's own value, every large array is mapped afresh, which slows a source by a third.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


class PatientScheduler(SchedulerPlugin):
    """Suspends a scheduler's `worker-ttl` for as long as one client is connected.

    LAL holds the interpreter for minutes on a long waveform, so its worker sends no heartbeats and
    would be killed. A worker that dies is still noticed, because its connection closes. The
    scheduler itself restores the limit when the last such client leaves, even if that is killed.
    """

    def __init__(self, client: str) -> None:
        self.client, self.name = client, f"mlgw-patience-{client}"
        self.worker_ttl: float | None = None

    async def start(self, scheduler: Scheduler) -> None:
        """Lift the limit, and remember what it was before any client did so."""
        self.worker_ttl = (self._registered(scheduler) or scheduler).worker_ttl
        scheduler.worker_ttl = math.inf  # its periodic check does not allow None

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        """Leave with our client, and restore the limit unless another still needs it lifted."""
        if client == self.client:
            scheduler.remove_plugin(self.name)
            if not self._registered(scheduler):
                scheduler.worker_ttl = self.worker_ttl

    @staticmethod
    def _registered(scheduler: Scheduler) -> PatientScheduler | None:
        plugins = scheduler.plugins.values()
        return next((each for each in plugins if isinstance(each, PatientScheduler)), None)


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

    def map[Job, Result](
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
        client = stack.enter_context(Client(cluster, set_as_default=False))
        client.register_plugin(PatientScheduler(client.id))
        return client
