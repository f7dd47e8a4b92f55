"""Add saved models to the tests' guard: python scripts/keep_saved_models.py ID [ID ...]

An ID is a method of the catalogue, or a case in `model_of`.
A file that is there already is never replaced. It stands for the files on users' disks.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ensemble_workbench as ew
from ensemble_workbench.core.dataset import Dataset
from ensemble_workbench.persistence.saving import FORMAT
from ensemble_workbench.study.auto import DropoutNetwork, Enriched, SparseLogistic
from ensemble_workbench.study.auto.candidates import DEFAULT_BUDGET, built_in_candidates

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / f"tests/persistence/saved/format-{FORMAT}"


def model_of(name, X, y):
    from tests.helpers import small
    from tests.study import own_parts as own

    if name == "scikit-learn-members":
        return small("sum-rule", pool=[GaussianNB(), DummyClassifier()])
    if name == "adapted-members":  # they get the matrix with imputed values, and cast columns
        booster = LGBMClassifier(n_estimators=2, min_child_samples=3, verbose=-1, n_jobs=1)
        return small(
            "sum-rule", pool=[make_pipeline(StandardScaler(), LogisticRegression()), booster]
        )
    if name == "wild-cells":
        return small("knora-u", pool=[ew.learners.Logistic(), ew.learners.Neighbours()])
    if name == "inside-a-search":
        return GridSearchCV(small("ola", pool=[GaussianNB(), ew.learners.Tree()]), {}, cv=2)
    if name == "own-subclasses":
        trees = ew.pools.Bagging(ew.learners.Tree(max_depth=2), n_members=3)
        local = ew.Ensemble(pool=trees, selector=own.SquaredAccuracy(), combiner=own.RootMean())
        pool = ew.pools.Mixed({"local": local, "Bayes": ew.learners.NaiveBayes()}, cv=2)
        parts = {"selector": own.NearTheBest(slack=1), "combiner": own.ByAccuracy()}
        return ew.Ensemble(pool=pool, **parts, random_state=0)
    if name.startswith("auto-learners"):  # a suffix tells one release's from another's
        found = built_in_candidates(Dataset.of(X, y), DEFAULT_BUDGET)
        tried = {key: one.learner(len(X)) for key, one in found.items()}
        tried["sparse logistic"] = SparseLogistic()
        others = ew.Ensemble, ew.learners.GradientBoosting  # guarded already, or scikit-learn's
        return small("sum-rule", pool={k: v for k, v in tried.items() if type(v) not in others})
    if name == "enriched":
        network = DropoutNetwork(hidden=(6, 4), n_epochs=40, learning_rate=0.02)
        pool = [Enriched(network, view="matrix"), Enriched(ew.learners.Logistic())]
        return small("sum-rule", pool=pool)
    if name.startswith("reject-"):
        return small(name, estimator=small("bagging"))
    return small(name)


def crossed_and_worded(n, seed=0):
    """The label follows a pair of columns. The text draws on the same words for any `n`."""
    from tests.helpers import coded_and_worded

    X, y = coded_and_worded(400, seed, informative=False)
    route, day = np.random.default_rng(seed + 1).integers(4, size=(2, len(y)))
    return X.assign(route=route, day=2 * day + (route + y) % 2)[:n], np.array(["no", "yes"])[y[:n]]


def keep(name: str) -> None:
    from tests.helpers import messy

    folder, table, n_rows = FOLDER, messy, 60
    if name == "enriched":  # it needs a text, and enough rows to find a cross
        folder, table, n_rows = FOLDER.with_name(f"{FOLDER.name}-text"), crossed_and_worded, 400
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "rows.parquet").exists():
        table(12, seed=1)[0].to_parquet(folder / "rows.parquet")
    if (folder / f"{name}.ew").exists():
        return
    X, y = table(n_rows)
    if name == "wild-cells":
        X.loc[[7, 40], "size"] = 1e12, -1e30
    model = model_of(name, X, y)
    y = ew.experiments.damage(y, noise=0.3)[1]
    kind = ew.catalog().kind.get(name)
    model.fit(X, pd.get_dummies(y).to_numpy(int) if kind == "multilabel" else y)
    ew.save(model, folder / f"{name}.ew")
    rows = pd.read_parquet(folder / "rows.parquet")
    if kind in ("multilabel", "rejector"):  # their decisions do not follow from the probabilities
        said = pd.DataFrame(model.predict(rows))
    else:
        said = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
    said.to_csv(folder / f"{name}.csv", index=False)


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    for name in sys.argv[1:]:
        keep(name)
