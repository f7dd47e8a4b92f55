"""A study as one file, which is read without running any code from it.

It is a zip archive. `study.json` describes the study, and names the other entries: tables in
Arrow's format, predictions in NumPy's, and estimators and scorers in that of saved models.
"""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.metadata import version
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

import numpy as np

from ....core.classifier import Constant
from ....core.roles import Pool
from ....persistence import saving
from ....persistence.recipes import from_bytes, to_bytes
from ....pools import Mixed
from ....typing import Array
from ....utils.files import write_atomically
from ....utils.limits import require_memory
from ..baselines import Baseline, BestConstant, BestMember, Oracle, plain_vote
from ..candidates import Candidate, pooled_part
from ..fold_result import FoldResult
from ..running.fingerprint import code_fingerprint
from ..sources import Source
from ..study import Design, Results, StudiedTable, Study
from .stored_tables import pack_table, plain, unpack_table
from .unavailable import Unavailable, UnavailableEnsemble, UnavailablePool

FORMAT = 1
HEADER = "study.json"
KINDS: dict[str, type[Candidate]] = {
    "method": Candidate,
    "baseline": Baseline,
    "best constant": BestConstant,
    "best member": BestMember,
    "oracle": Oracle,
}
STAND_INS = Unavailable | UnavailableEnsemble | UnavailablePool


def write_study(study: Study, path: str | PathLike[str]) -> None:
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(HEADER, json.dumps(_Writer(archive).study(study), default=plain))
    write_atomically(path, buffer.getvalue())


def read_study(path: str | PathLike[str], trusted: Sequence[str | type] = ()) -> Study:
    path = Path(path).expanduser()
    path.stat()  # a missing file is reported as that
    if not is_study(path):
        raise ValueError(
            f"{path.name} is not a study saved by Ensemble Workbench, or is cut short."
        )
    with ZipFile(path) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
        advice = "If the study is not that large, the file is damaged."
        require_memory(2 * size, f"Opening {path.name}", advice)
        try:
            header = json.loads(archive.read(HEADER))
            if header["format"] <= FORMAT:
                return _Reader(archive, header, trusted).study()
        except Exception as error:
            raise ValueError(f"{path.name} is damaged: {error!r}") from error
    raise ValueError(
        f"{path.name} has format {header['format']}, and this version reads up to {FORMAT}. "
        f"Install ensemble-workbench {header['versions']['ensemble-workbench']} or later."
    )


def is_study(path: Path) -> bool:
    if not path.is_file() or not is_zipfile(path):
        return False
    try:
        with ZipFile(path) as archive:
            return HEADER in archive.namelist()
    except BadZipFile:
        return False


class _Writer:
    """Each method writes its part's entries, and returns what the header says of it."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.pools: dict[Any, dict[str, Any]] = {}  # by identity, so that equal pools stay equal

    def study(self, study: Study) -> dict[str, Any]:
        design = study.design
        scoring = {name: self.value(one) for name, one in design.metrics.items()}
        settings = {
            method: {name: one if _is_plain(one) else str(one) for name, one in params.items()}
            for method, params in study.settings.items()
        }
        return {
            "format": FORMAT,
            "model_format": saving.FORMAT,
            "versions": {name: version(name) for name in saving.LIBRARIES},
            "design": vars(design)
            | {
                "pool": self.pool(design.pool),
                "cv": self.value(design.cv),
                "scoring": None if design.scoring is None else scoring,
                "costs": _cost_list(design.costs),
                "goal": design.goal and self.goal(design.goal),
            },
            "candidates": list(map(self.candidate, study.candidates.values())),
            "pools": list(self.pools.values()),
            "settings": settings,
            "tables": {name: self.table(table) for name, table in study.tables.items()},
        }

    def goal(self, goal: dict[str, Any]) -> dict[str, Any]:
        return goal | {"scoring": self.value(goal["scoring"]), "costs": _cost_list(goal["costs"])}

    def candidate(self, candidate: Candidate) -> dict[str, Any]:
        facts = {
            "name": candidate.name,
            "kind": next(kind for kind, cls in KINDS.items() if type(candidate) is cls),
            "has_goal": candidate.goal is not None,
            "best_member": candidate.best_member,
            "pool": self.pool(candidate.pool),
        }
        if candidate.pool is not None and (pooled := pooled_part(candidate.model)) is not None:
            seed = pooled.random_state
            facts |= {
                "seed": seed if _is_plain(seed) else None,
                "holds_rows_out": bool(pooled.needs_held_out()),
                "is_wrapped": pooled is not candidate.model,
            }
        return facts | ({} if isinstance(candidate, Baseline) else self.value(candidate.model))

    def pool(self, pool: Pool | None) -> int | None:
        """Its position among the header's pools."""
        if pool is None:
            return None
        if pool.identity() not in self.pools:
            facts = {"description": pool.describe(), "n_members": pool.size()}
            facts["is_out_of_fold"] = pool.out_of_fold
            self.pools[pool.identity()] = {"facts": facts} | self.value(pool)
        return list(self.pools).index(pool.identity())

    def value(self, value: Any) -> dict[str, Any]:
        """An object that cannot be stored costs only the work that would need it."""
        if _is_plain(value):
            return {"value": value}
        try:
            data = value.stored if isinstance(value, STAND_INS) else to_bytes(value)
        except ValueError as error:
            return {"reason": str(error)}
        if data is None:
            return {"reason": "it was not stored"}
        code = value.code if isinstance(value, STAND_INS) else _code(value)
        return {"entry": self.entry(data, "zip"), "code": code}

    def table(self, table: StudiedTable) -> dict[str, Any]:
        validation = table.validation
        return {
            "features": self.frame(validation.table),
            "labels": self.frame(validation.labels[:, None]),
            "groups": None if validation.groups is None else self.array(validation.groups),
            "folds": [list(map(self.array, fold)) for fold in validation.folds],
            "n_copies": validation.n_copies,
            "keeps_copies_together": validation.keeps_copies_together,
            "target": table.target,
            "left_out": table.left_out,
            "warnings": list(table.warnings),
            "results": {name: list(map(self.result, one)) for name, one in table.results.items()},
        }

    def result(self, result: FoldResult) -> dict[str, Any]:
        facts, arrays = result.to_plain()
        return {"facts": facts, "arrays": {name: self.array(one) for name, one in arrays.items()}}

    def frame(self, table: Any) -> dict[str, Any]:
        facts, cells = pack_table(table)
        return facts | {"entry": self.entry(cells, "arrow")}

    def array(self, array: Array) -> str:
        np.save(buffer := BytesIO(), array, allow_pickle=False)
        return self.entry(buffer.getvalue(), "npy")

    def entry(self, data: bytes, suffix: str) -> str:
        self.archive.writestr(name := f"{len(self.archive.filelist)}.{suffix}", data)
        return name


class _Reader:
    def __init__(
        self, archive: ZipFile, header: dict[str, Any], trusted: Sequence[str | type]
    ) -> None:
        self.archive, self.header, self.trusted = archive, header, trusted
        self.pools = [self.pool(i, facts) for i, facts in enumerate(header["pools"])]

    def study(self) -> Study:
        stored = self.header["design"]
        scoring = stored["scoring"] and {
            name: self.value(one, f"The metric {name!r}") for name, one in stored["scoring"].items()
        }
        design = replace(
            Design(**stored),
            pool=None if stored["pool"] is None else self.pools[stored["pool"]],
            cv=self.value(stored["cv"], "The splitter"),
            scoring=scoring,
            costs=_cost_dict(stored["costs"]),
            goal=stored["goal"] and self.goal(stored["goal"]),
        )
        candidates = {one["name"]: self.candidate(one, design) for one in self.header["candidates"]}
        tables = {name: self.table(one, design) for name, one in self.header["tables"].items()}
        return Study(design, candidates, tables, self.header["settings"])

    def goal(self, goal: dict[str, Any]) -> dict[str, Any]:
        scoring = self.value(goal["scoring"], "The metric of the decision rule")
        return goal | {"scoring": scoring, "costs": _cost_dict(goal["costs"])}

    def candidate(self, facts: dict[str, Any], design: Design) -> Candidate:
        kind, pool = (
            KINDS[facts["kind"]],
            None if facts["pool"] is None else self.pools[facts["pool"]],
        )

        def stand_in(**why: Any) -> Any:
            if pool is None:
                return Unavailable(**why)
            ensemble = UnavailableEnsemble(
                pool=pool, random_state=facts["seed"], holds_rows_out=facts["holds_rows_out"], **why
            )
            return Unavailable(estimator=ensemble, **why) if facts["is_wrapped"] else ensemble

        if issubclass(kind, Baseline):
            model = Constant() if pool is None else plain_vote(pool, facts["seed"])
        else:
            model = self.value(facts, f"The method {facts['name']!r}", stand_in)
            pooled = pooled_part(model)
            if (
                isinstance(pool, Mixed)
                and pooled is not None
                and pooled.used_pool().identity() != pool.identity()
            ):
                pooled.pool = pool  # fitted members count as one pool only if they are one object
        goal = design.goal if facts["has_goal"] else None
        return kind(facts["name"], model, goal, facts["best_member"])

    def pool(self, number: int, stored: dict[str, Any]) -> Pool:
        facts = stored["facts"]
        title = f"The pool of {facts['description']}"
        pool: Pool = self.value(
            stored, title, lambda **why: UnavailablePool(number=number, **facts, **why)
        )
        return pool

    def value(
        self, stored: dict[str, Any], title: str, stand_in: Callable[..., Any] = Unavailable
    ) -> Any:
        if "value" in stored:
            return stored["value"]
        data, reason, code = None, stored.get("reason"), stored.get("code")
        if "entry" in stored:
            data = self.archive.read(stored["entry"])
            try:
                value = from_bytes(data, self.header["model_format"], self.trusted)
                _require_same_code(value, code)
                return value
            except ValueError as error:
                reason = str(error)
        return stand_in(reason=f"{title} is needed for this, but {reason}.", stored=data, code=code)

    def table(self, facts: dict[str, Any], design: Design) -> StudiedTable:
        groups = None if facts["groups"] is None else self.array(facts["groups"])
        folds = [tuple(map(self.array, fold)) for fold in facts["folds"]]
        # The stored folds have dealt with duplicate rows, and must not be changed again.
        as_stored = replace(design, cv=folds, repeats=1, group_copies=False)
        source = Source(self.frame(facts["features"]), self.frame(facts["labels"])[:, 0], groups)
        validation = as_stored.validation(source)
        validation.group_copies, validation.n_copies = design.group_copies, facts["n_copies"]
        validation.keeps_copies_together = facts["keeps_copies_together"]
        results: Results = {
            name: list(map(self.result, one)) for name, one in facts["results"].items()
        }
        return StudiedTable(
            validation, results, facts["target"], facts["left_out"], facts["warnings"]
        )

    def result(self, stored: dict[str, Any]) -> FoldResult:
        arrays = {name: self.array(entry) for name, entry in stored["arrays"].items()}
        return FoldResult.from_plain(stored["facts"], arrays)

    def frame(self, facts: dict[str, Any]) -> Any:
        return unpack_table(facts, self.archive.read(facts["entry"]))

    def array(self, entry: str) -> Array:
        array: Array = np.load(BytesIO(self.archive.read(entry)), allow_pickle=False)
        return array


def _code(value: Any) -> dict[str, Any] | None:
    """The hash of the user's own code in it, which is of bytecode and so of one Python version."""
    digest = code_fingerprint(value)
    return None if digest is None else {"python": sys.implementation.cache_tag, "hash": digest}


def _require_same_code(value: Any, stored: dict[str, Any] | None) -> None:
    """Results of the old code and of the new must not stand under one name."""
    now = stored and _code(value)
    if stored and now and now["python"] == stored["python"] and now["hash"] != stored["hash"]:
        raise ValueError(
            "its code has changed since the study was saved. Put the old code back, or start a "
            "new study"
        )


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float | np.number | np.bool_ | None)


def _cost_list(costs: Any) -> list[Any] | None:
    return None if costs is None else [[*pair, amount] for pair, amount in costs.items()]


def _cost_dict(costs: list[Any] | None) -> dict[tuple[Any, Any], float] | None:
    return None if costs is None else {(truth, answer): amount for truth, answer, amount in costs}
