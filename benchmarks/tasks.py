"""The work around a fitted model or a study, on one core: python -m benchmarks.tasks [TABLE]...

Each task is set against scikit-learn, shap or skops on the same table where they do that work, and
always against the fit of scikit-learn's forest. Times are processor time.
"""

import subprocess
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED

import pandas as pd
import shap
import skops.io
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from threadpoolctl import threadpool_limits

import ensemble_workbench as ew

from .blend import made_up
from .timing import banner, flights, processor_seconds, processor_time, public

Work = Callable[[], Any]
METHODS = ["gradient-boosting", "ola", "knora-u"]
N_EXPLAINED = 20  # rows, by a forest


def attrition() -> tuple[pd.DataFrame, pd.Series]:
    """Whether each of 1,470 fictional employees left (IBM). Half of the 30 columns are text."""
    X, left = public("modeldata", "attrition", "Attrition")
    return X, left == "Yes"


def movielens() -> tuple[pd.DataFrame, pd.Series]:
    """Whether each of 100,004 ratings of films is 4 or more (Harper & Konstan 2015)."""
    X, rating = public("dslabs", "movielens", "rating")
    X = X.sample(frac=1, random_state=0)
    return X, rating[X.index] >= 4


# We tuned on the last two only.
TABLES = {
    "attrition": attrition,
    "movielens": movielens,
    "german": lambda: ew.load_dataset("german"),
    "flights": flights,
}


def encoded(model: Any) -> Any:
    """A scikit-learn model that takes the table as it is."""
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    columns = make_column_selector(dtype_exclude="number")
    return make_pipeline(
        make_column_transformer((encoder, columns), remainder="passthrough"), model
    )


@dataclass
class Fitted:
    """What the tasks start from. Each part is made when a task first needs it."""

    X: pd.DataFrame
    y: pd.Series
    folder: Path

    @cached_property
    def booster(self) -> Any:
        model = ew.make("gradient-boosting", early_stopping=False, random_state=0)
        return model.fit(self.X, self.y)

    @cached_property
    def their_booster(self) -> Any:
        model = HistGradientBoostingClassifier(early_stopping=False, random_state=0)
        return encoded(model).fit(self.X, self.y)

    @cached_property
    def forest(self) -> Any:
        return ew.make("random-forest", n_members=100, random_state=0).fit(self.X, self.y)

    @cached_property
    def their_forest(self) -> Any:
        return encoded(RandomForestClassifier(random_state=0)).fit(self.X, self.y)

    @cached_property
    def stacker(self) -> Any:
        """It is not made of trees, so its Shapley values are sampled."""
        members = [ew.learners.Logistic(), ew.learners.NaiveBayes(), clone(self.booster)]
        return ew.make("stacking", pool=members, random_state=0).fit(self.X, self.y)

    @cached_property
    def study(self) -> Any:
        return ew.compare(self.X, self.y, METHODS, pool="bagging", cv=3, progress=False)

    @cached_property
    def ranking(self) -> Any:
        tables = {f"part {i}": (self.X.iloc[i::4], self.y.iloc[i::4]) for i in range(4)}
        return ew.compare_tables(tables, METHODS, pool="bagging", cv=3, progress=False)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        scores, y = made_up(len(self.X), 10, 0)
        return pd.DataFrame(scores).add_prefix("model ").assign(truth=y)

    def file(self, name: str) -> Path:
        writers: dict[str, Callable[[Path], Any]] = {
            "table.csv": lambda path: self.X.join(self.y).to_csv(path, index=False),
            "predictions.csv": lambda path: self.predictions.to_csv(path, index=False),
            "booster.ew": lambda path: ew.save(self.booster, path),
            "forest.ew": lambda path: ew.save(self.forest, path),
            "forest.skops": lambda path: dump(self.their_forest, path),
            "a.study": lambda path: self.study.save(path),
        }
        if not (path := self.folder / name).exists():
            writers[name](path)
        return path


def dump(model: Any, path: Path) -> None:
    skops.io.dump(model, path, compression=ZIP_DEFLATED, compresslevel=1)  # as ours


def their_contributions(pipeline: Any, rows: pd.DataFrame) -> Any:
    explainer = shap.TreeExplainer(pipeline[-1])
    return explainer.shap_values(pipeline[0].transform(rows), check_additivity=False)


def tasks(of: Fitted) -> dict[str, tuple[Work, Work | None]]:
    """Our work, and the peer's if there is one."""
    X, y, out = of.X, of.y, of.folder / "out"
    row, few = X.iloc[0].to_dict(), X.head(N_EXPLAINED)

    def command(line: str) -> None:
        words = [str(of.file(word)) if "." in word else word for word in line.split()]
        program = [sys.executable, "-m", "ensemble_workbench", *words]
        subprocess.run(program, cwd=of.folder, check=True, capture_output=True)

    in_python: dict[str, tuple[Work, Work | None]] = {
        "decision-rule by F1": (
            lambda: ew.make("decision-rule", estimator=clone(of.booster), scoring="f1").fit(X, y),
            lambda: TunedThresholdClassifierCV(of.their_booster, scoring="f1", cv=3).fit(X, y),
        ),
        "predict one dict": (
            lambda: of.booster.predict(row),
            lambda: of.their_booster.predict(pd.DataFrame([row])),
        ),
        "permutation_importance": (
            lambda: ew.inspection.permutation_importance(of.booster, X[:5000], y[:5000]),
            lambda: permutation_importance(
                of.their_booster, X[:5000], y[:5000], scoring="neg_brier_score"
            ),
        ),
        "reasons, booster": (
            lambda: ew.inspection.main_reasons(of.booster, X[:10_000]),
            lambda: their_contributions(of.their_booster, X[:10_000]),
        ),
        "contributions, forest": (
            lambda: ew.contributions(of.forest, few),
            lambda: their_contributions(of.their_forest, few),
        ),
        "save a forest": (lambda: ew.save(of.forest, out), lambda: dump(of.their_forest, out)),
        "load it": (
            lambda: ew.load(of.file("forest.ew")),
            lambda: skops.io.load(
                path := of.file("forest.skops"), trusted=skops.io.get_untrusted_types(file=path)
            ),
        ),
    }
    without_peer: dict[str, Work] = {
        "contributions, stacker": lambda: ew.contributions(of.stacker, X[:200]),
        "assess, no explanations": lambda: repr(ew.assess(of.booster, X, y, explain=False)),
        "assess and its page": lambda: ew.assess(of.booster, X, y).to_html(),
        "blend ten models": lambda: ew.blend(of.predictions, "truth", progress=False),
        # A result keeps its tables once they are computed, so each report is of a copy.
        "report of compare": lambda: replace(of.study).to_html(),
        "report of compare_tables": lambda: replace(of.ranking).to_html(),
        "save a study": lambda: of.study.save(out),
        "open it": lambda: ew.load_study(of.file("a.study")),
        "rescore by F1": lambda: repr(of.study.rescore("f1")),
        "rescore by AUC": lambda: repr(of.study.rescore("roc_auc")),
    }
    commands = {
        "predict": "predict booster.ew table.csv",
        "predict --reasons": "predict booster.ew table.csv --reasons 3",
        "explain": "explain booster.ew table.csv",
        "assess -o": f"assess booster.ew table.csv --target {y.name} -o out",
        "blend": "blend predictions.csv --target truth",
        "compare, to rescore": "compare a.study --scoring f1_macro --report out",
    }
    without_peer |= {f"$ {name}": partial(command, line) for name, line in commands.items()}
    return in_python | {name: (work, None) for name, work in without_peer.items()}


def measure(X: pd.DataFrame, y: pd.Series, folder: Path) -> pd.DataFrame:
    fitted, start = Fitted(X, y, folder), processor_time()
    assert fitted.their_forest
    unit, lines = processor_time() - start, {}
    for name, (ours, theirs) in tasks(fitted).items():
        seconds = warm_seconds(ours)
        ratio = warm_seconds(theirs) / seconds if theirs else None
        lines[name] = {"seconds": seconds, "forests": seconds / unit, "x peer": ratio}
    return pd.DataFrame.from_dict(lines, "index").astype(float)


def warm_seconds(work: Work) -> float:
    work()  # fits the models that it needs, and compiles
    return processor_seconds(work)


def main(names: list[str]) -> None:
    banner("shap", "skops")
    warnings.simplefilter("ignore")
    for name in names:
        with TemporaryDirectory() as folder:
            table = measure(*TABLES[name](), Path(folder))
        print(f"\n{name}\n{table.to_string(float_format='{:.3g}'.format, na_rep='')}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:] or list(TABLES)[:2])
