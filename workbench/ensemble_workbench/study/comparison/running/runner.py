"""Run the folds of one or more tables, in this process, on local cores or on a cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs

from ....core.run import checkpoint
from ....utils.limits import TooLargeError
from ....utils.progress import progress_bar
from ..candidates import Candidate
from ..fold_result import FoldResult
from ..folds import CrossValidation
from .cache import CacheEntry
from .fingerprint import fingerprint
from .threads import fold_threads, on_threads

Place = tuple[str, int]  # the name of a table, and one of its folds


@dataclass(frozen=True, eq=False)
class Job:
    """One fold. It travels whole: Dask could not rebuild data scattered to a worker that dies."""

    place: Place
    validation: CrossValidation
    candidates: Sequence[Candidate]
    entries: list[CacheEntry] | None

    def run(self, **options: Any) -> tuple[Place, list[FoldResult]]:
        fold = self.place[1]
        return self.place, self.validation.run_fold(fold, self.candidates, self.entries, **options)

    def retried(self, results: list[FoldResult]) -> list[FoldResult]:
        """Fit again those that ran out of memory, which other folds may have held at the time."""
        results = list(results)
        for at, result in enumerate(results):
            if result.error.startswith((TooLargeError.__name__, MemoryError.__name__)):
                entries = self.entries and [self.entries[at]]
                alone = replace(self, candidates=[self.candidates[at]], entries=entries)
                (results[at],) = alone.run()[1]
        return results


@dataclass(frozen=True)
class Runner:
    """Where and how the work is done. None of it changes a result."""

    n_jobs: int | None = 1
    cache: str | PathLike[str] | None = None
    progress: bool | None = None
    threads: bool = False  # whether the folds in this process may run side by side

    def run(
        self, validations: Mapping[str, CrossValidation], work: Mapping[Place, Sequence[Candidate]]
    ) -> dict[Place, list[FoldResult]]:
        """The results of the candidates that `work` lists for each table and fold."""
        jobs = self._jobs(validations, work)
        total = sum(len(job.candidates) for job in jobs)
        with progress_bar(self.progress, total=total, desc="Comparing", unit="fit") as bar:

            def on_start(candidate: Candidate) -> None:
                checkpoint()
                bar.set_postfix_str(candidate.name, refresh=False)
                bar.update()

            n_threads = self._n_threads(jobs)
            in_process = not jobs or self.n_jobs == 1 or effective_n_jobs(self.n_jobs) == 1
            if in_process and n_threads == 1:
                return dict(job.run(on_start=on_start) for job in jobs)
            # The largest go first, so that no worker is left alone with one of them at the end.
            jobs.sort(key=lambda job: -job.validation.table.size * len(job.candidates))
            if in_process:
                found = on_threads(lambda job: job.run(on_start=on_start)[1], jobs, n_threads)
                return {job.place: job.retried(one) for job, one in zip(jobs, found, strict=True)}
            parallel = Parallel(
                self.n_jobs,
                return_as="generator_unordered",
                batch_size=1,
                pre_dispatch=self._n_queued(),
            )
            done = {}
            for place, results in parallel(delayed(Job.run)(job) for job in jobs):
                done[place] = results
                bar.update(len(results))
            return done

    def _jobs(
        self, validations: Mapping[str, CrossValidation], work: Mapping[Place, Sequence[Candidate]]
    ) -> list[Job]:
        folder = None if self.cache is None else Path(self.cache).expanduser().resolve()
        cached = {one for candidates in work.values() for one in candidates} if folder else ()
        keys = {one: fingerprint(one.definition) for one in cached}
        jobs = []
        for (table, fold), candidates in work.items():
            validation, entries = validations[table], None
            if folder:
                entries = validation.cache_entries(folder, fold, [keys[one] for one in candidates])
            jobs.append(Job((table, fold), validation, candidates, entries))
        return jobs

    def _n_threads(self, jobs: list[Job]) -> int:
        models = (one.model for one in {one for job in jobs for one in job.candidates})
        return fold_threads([job.validation for job in jobs], models) if self.threads else 1

    def _n_queued(self) -> int | str:
        """How many folds to hand out at once. Dask ignores `n_jobs`, and runs all it is given."""
        if self.n_jobs is not None and 0 < self.n_jobs < effective_n_jobs(self.n_jobs):
            return self.n_jobs
        return "2 * n_jobs"
