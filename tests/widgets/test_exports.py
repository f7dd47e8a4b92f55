import json
import re
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ensemble_workbench as ew
from ensemble_widgets.model.assembly import assemble, design_of
from ensemble_widgets.model.code import code_of
from ensemble_widgets.model.field_groups import Design
from ensemble_widgets.model.menu import Menu
from ensemble_workbench.catalogue.make import spell_out
from tests.helpers import blobs, messy
from tests.widgets.conftest import text_of

CLASSIFIERS = list(Menu().catalogue)
SAVED = Path(__file__).with_name("saved")
DESIGNS = [
    {"data": "wine", "pool": ("random-subspace", {"learner": "c45", "confidence": 0.1}), "seed": 3},
    {"data": "xor", "jitter": 0.3, "noise": 0.2, "deletion": 0.4, "selector": ("mcb", {"k": 5})},
    {"data": "vowel", "pool": "knn", "metric": "f1_macro", "repeats": 2, "test_share": 0.5},
    {"data": "iris", "combiner": "cbca", "learners": ["stump", ("knn", {"k": 3})], "test_share": 0},
    {"data": "iris", "layers": [["stackingc", "mdt"]], "keep_inputs": True, "drop": ["1"]},
    {"data": "iris", "combiner": ("troika", {"specialist": "logistic"}), "pool": "adaboost"},
    {"data": "iris", "pool": "adaboost", "combiner": "majority-vote"},
    {"data": "blobs", "combiner": "stackingc", "time_order": True, "repeats": 2},
    {"data": "blobs", "time_order": "x1", "drop": ["x1"]},
    {"data": "saheart", "costs": {("disease", "control"): 4}, "combiner": "stackingc"},
    {"data": "german", "metric": "f1", "positive": "bad", "repeats": 2},
    {"data": "german", "metric": "recall", "positive": "bad", "cutoff": 0.3},
    {"data": "german", "costs": {("bad", "good"): 5}, "cutoff": 0.3, "metric": "roc_auc"},
    {"data": "german", "cutoff": 0.3, "metric": "balanced_accuracy"},
    {"data": "iris", "costs": {("virginica", "versicolor"): 9}, "pool": "logistic"},
]


def run_script(bench, **given):
    bench.export("code", "ensemble.py")
    exec(Path("ensemble.py").read_text("utf-8"), given)
    assert given["result"].scores.iloc[:, 0].mean() == pytest.approx(bench.score, abs=1e-12)
    return given["model"]


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: "+".join(design))
def test_the_script_and_the_experiment_give_the_same_ensemble(design, open_bench):
    bench = open_bench(n_members=5, panel="export", **design).wait()
    assert run_script(bench).identity() == bench.model.identity()
    bench.pin()
    bench.export("experiment", "e.json")
    again = open_bench(panel="export")
    again.load("e.json")
    assert (again.spec, again.score) == (bench.spec, bench.score)


def test_the_script_for_your_own_table_and_method(open_bench):
    X, y = blobs(spread=2)
    own = {"mine": make_pipeline(StandardScaler(), LogisticRegression(tol=0.01))}
    groups = np.arange(150) // 3
    bench = open_bench(X.to_numpy(), y, groups=groups, own=own, pool="mine", drop=["0"])
    run_script(bench, X=X.to_numpy(), y=y, groups=groups)
    run_script(open_bench(X.assign(kind=y), n_members=3), table=X.assign(kind=y))


def test_names_that_look_like_code_stay_text_in_the_script(open_bench):
    X, y = blobs()
    name, target = "x'); raise SystemExit #.csv", '"""\\'
    X.assign(**{target: y, "a'\nb": X.a}).to_parquet("t.parquet")
    run_script(open_bench("t.parquet", target, drop=["a'\nb"], n_members=3))
    X.assign(y=y).to_csv(name, index=False, sep=";")
    run_script(open_bench(name, reading={"separator": ";"}, n_members=3))


def test_the_model_its_predictions_and_the_report(open_bench, monkeypatch):
    X, y = messy()
    y = np.char.add("=", y)
    X.assign(y=y).to_csv("t.csv", index=False)
    X[:4].to_csv("new.csv", index=False)
    bench, files = open_bench("t.csv", n_members=5, methods=["ola"], panel="export").wait(), {}
    monkeypatch.setattr(bench._browser, "download", files.__setitem__)
    for label in ("Fitted model", "Predictions", "Comparison report"):
        bench.form[label].click()
        bench.wait()
    bench.update(panel="predict", new_file="new.csv")
    bench.wait().form["Download the predictions"].click()
    bench.wait()

    Path("model.ew").write_bytes(files["model.ew"])
    assert ew.load("model.ew").members_.counts.shape == (5, 180)
    new = pd.read_csv(StringIO(files["new-predictions.csv"].decode()))
    assert new.prediction.tolist() == [f"'{label}" for label in y[:4]]
    lines = pd.read_csv(StringIO(files["predictions.csv"].decode()))
    assert lines.line.tolist() == (ew.set_aside(y)[0] + 2).tolist()
    assert (lines.label == lines.prediction).mean() == pytest.approx(bench.score, abs=0.005)
    assert b"Overall local accuracy" in files["report.html"]


def test_the_model_the_script_and_the_predictions_abstain_as_on_screen(open_bench):
    X, y = blobs(spread=2)
    X.assign(y=y).to_csv("t.csv", index=False)
    bench = open_bench("t.csv", n_members=10, new_file="t.csv", panel="reject", required=0.8)
    bench.export("predictions", "all.csv")
    assert pd.read_csv("all.csv").prediction.notna().all()
    assert "effect of abstaining" not in text_of(bench)

    bench.form["Abstain under"].value = 0.1 * 7  # 0.7000000000000001, as a browser may send
    bench.wait().form["Abstain under"].value = 0.8000000000000002
    assert (bench.spec.abstain, bench.spec.threshold) == (True, 0.8)
    for what in ("predictions", "new-predictions"):
        bench.export(what, "some.csv")
        lines = pd.read_csv("some.csv")
        unsure = lines.filter(like="probability_").max(axis=1) < 0.8 - 1e-9
        assert 0 < unsure.sum() < len(lines)
        assert lines.prediction.isna().equals(unsure)
    bench.export("model", "model.ew")
    assert ew.load("model.ew").rejected(X).tolist() == unsure.tolist()
    assert run_script(bench).fit(X, y).rejected(X).tolist() == unsure.tolist()


def test_a_suggested_threshold_is_the_number_shown_and_gives_the_figures_shown(open_bench):
    bench = open_bench(data="vehicle", panel="reject", required=0.85, abstain=True)
    advice = re.findall(r"threshold of ([\d.]+), which answers (\d+)%", text_of(bench))
    held = re.findall(r"threshold&#34;: ([\d.]+)", text_of(bench))
    assert (len(advice), held) == (2, [threshold for threshold, _ in advice])
    for threshold, rate in advice:
        bench.update(threshold=float(threshold))
        bench.export("predictions", "p.csv")
        assert f"{pd.read_csv('p.csv').prediction.notna().mean():.0%}" == f"{rate}%"


@pytest.mark.parametrize(
    ("stored", "abstain", "threshold"),
    [(0.7, False, 0.7), (0.9, True, 0.9), (0.840000000001, True, 0.85)],
)
def test_the_threshold_of_format_1(stored, abstain, threshold, open_bench):
    record = {"ensemble_workbench_experiment": 1, "spec": {"data": "iris", "threshold": stored}}
    Path("e.json").write_text(json.dumps(record))
    spec = open_bench(experiment="e.json", n_members=3).spec
    assert (spec.abstain, spec.threshold) == (abstain, threshold)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "is not an experiment"),
        ("[" * 100_000, "is not an experiment"),
        ('{"ensemble_workbench_experiment": 99, "spec": {}}', "Upgrade"),
        ('{"ensemble_workbench_experiment": 1, "spec": {"layers": 5}}', "is damaged"),
        (
            '{"ensemble_workbench_experiment": 2, "spec": {}, "test_part": {"looks": [1]}}',
            "damaged",
        ),
        ('{"ensemble_workbench_experiment": 1, "spec": {"pool": "os.system"}}', "in the catalogue"),
        ('{"ensemble_workbench_experiment": 1, "spec": {"data": "your table"}}', "from Python"),
    ],
    ids=range(7),
)
def test_a_bad_experiment_is_refused_and_changes_nothing(bench, text, message):
    before = bench.spec
    Path("e.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        bench.load("e.json")
    assert bench.spec == before


@pytest.mark.parametrize("file", sorted(SAVED.iterdir()), ids=lambda file: file.stem)
def test_experiments_from_every_release_still_open(file, open_bench):
    """Never regenerate these: they stand for the files on users' disks."""
    bench = open_bench(panel="export")
    bench.load(file)
    bench.wait().export("experiment", "again.json")
    old, new = (json.loads(path.read_text()) for path in (file, Path("again.json")))
    assert {name: new["spec"][name] for name in old["spec"]} == old["spec"]
    assert new["test_part"]["looks"] == old.get("test_part", {"looks": []})["looks"]


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_every_method_is_the_catalogues_and_can_be_written_as_code(id):
    menu, imports = Menu(), set()
    model = assemble(design_of(id, Design(), menu), menu, 0)
    code = code_of(model, imports)
    exec("\n".join(imports), names := {"ew": ew})
    spell_out(rebuilt := eval(code, names))
    assert rebuilt.identity() == model.identity()
    if menu.role(id) != "learner":
        assert model.identity() == ew.make(id, random_state=0).identity()
