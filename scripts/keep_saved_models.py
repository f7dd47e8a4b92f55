"""Add saved models to the tests' guard: python scripts/keep_saved_models.py ID [ID ...]

A file that is there already is never replaced. It stands for the files on users' disks.
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

import ensemble_workbench as ew
from ensemble_workbench.core.sample import Sample
from ensemble_workbench.study.auto.candidates import candidates
from ensemble_workbench.study.saving import FORMAT

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / f"tests/study/saved/format-{FORMAT}"


def keep(name: str) -> None:
    from tests.helpers import messy, small

    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (FOLDER / "rows.parquet").exists():
        messy(12, seed=1)[0].to_parquet(FOLDER / "rows.parquet")
    if (FOLDER / f"{name}.ew").exists():
        return
    X, y = messy(60)
    if name == "scikit-learn-members":
        model = small("sum-rule", pool=[GaussianNB(), DummyClassifier()])
    elif name.startswith("auto-learners"):  # a suffix tells one release's from another's
        tried = {key: one.learner for key, one in candidates(Sample.of(X, y)).items()}
        others = ew.Ensemble, ew.learners.GradientBoosting  # guarded already, or scikit-learn's
        model = small("sum-rule", pool={k: v for k, v in tried.items() if type(v) not in others})
    else:
        model = small(name)
    y = ew.experiments.damage(y, noise=0.3)[1]
    kind = ew.catalog().kind.get(name)
    model.fit(X, pd.get_dummies(y).to_numpy(int) if kind == "multilabel" else y)
    ew.save(model, FOLDER / f"{name}.ew")
    rows = pd.read_parquet(FOLDER / "rows.parquet")
    if kind in ("multilabel", "rejector"):  # their decisions do not follow from the probabilities
        said = pd.DataFrame(model.predict(rows))
    else:
        said = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
    said.to_csv(FOLDER / f"{name}.csv", index=False)


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    for name in sys.argv[1:]:
        keep(name)
