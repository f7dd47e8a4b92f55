"""The stored results of the full run, and the command that makes them."""

import pandas as pd
import pytest
from click.testing import CliRunner

from ensemble_workbench.experiments import list_topics, load_topic
from ensemble_workbench.experiments.replication import __main__ as command
from ensemble_workbench.experiments.replication.claim import ALPHA, FALSE_DISCOVERY_RATE
from ensemble_workbench.experiments.replication.experiment import RECORDS, gain
from ensemble_workbench.experiments.replication.protocol import Protocol
from ensemble_workbench.experiments.replication.suite import load_table
from ensemble_workbench.experiments.verdicts import NO, UNSURE, YES

TOPICS = [load_topic(name) for name in list_topics()]
EXPERIMENTS = [one for topic in TOPICS for one in topic.experiments.values()]
EACH = pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda e: f"{e.topic}.{e.name}")


@EACH
def test_the_full_run_is_stored(experiment):
    assert tuple(experiment.stored().index) == experiment.units


def test_no_record_outlives_its_experiment():
    assert set(RECORDS.rglob("*.csv")) == {one.path() for one in EXPERIMENTS}


@EACH
@pytest.mark.slow
def test_a_stored_row_is_what_the_code_gives_today(experiment):
    unit = min(experiment.units, key=lambda u: load_table(u)[0].size if isinstance(u, str) else u)
    stored = experiment.stored().loc[unit].dropna()
    assert experiment.run([unit]).loc[unit].dropna().to_dict() == pytest.approx(
        stored.to_dict(), abs=0.011
    )


def test_enough_claims_are_decided_for_the_level_to_control_false_findings():
    verdicts = [claim.finding().verdict for topic in TOPICS for claim in topic.claims.values()]
    decided = len(verdicts) - verdicts.count(UNSURE)
    assert ALPHA * len(verdicts) <= FALSE_DISCOVERY_RATE * decided


@pytest.fixture
def toy(monkeypatch, tmp_path):
    protocol, calls = Protocol("toy", "A toy"), []

    @protocol.on_draws(12)
    def lines(seed):
        calls.append(seed)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return {"new": 80 + seed, "weak": 70 + seed / 2, "strong": 95}

    monkeypatch.setattr(command, "load_topic", lambda name: protocol.topic)
    return protocol, lines, calls


def test_an_interrupted_run_goes_on_where_it_stopped(toy, tmp_path):
    _, lines, calls = toy
    arguments = ["toy", "--folder", str(tmp_path)]
    assert CliRunner().invoke(command.main, arguments).exit_code == 1
    assert "ran 8 of 12 draws" in CliRunner().invoke(command.main, arguments).output
    assert calls == [0, 1, 2, 3, 4, *range(4, 12)]
    assert list(lines.stored(tmp_path)["new"]) == list(range(80, 92))
    assert "ran 12 of 12" in CliRunner().invoke(command.main, [*arguments, "--again"]).output


def test_one_rival_refutes_a_claim_and_each_rival_widens_the_intervals(toy, monkeypatch):
    protocol, lines, _ = toy
    results = pd.DataFrame({"new": range(80, 92), "weak": 70, "strong": 95})
    monkeypatch.setattr(type(lines), "stored", lambda self: results)
    protocol.claim("one", "bagging", "", lines, gain("new", "weak"), source="")
    protocol.claim("both", "bagging", "", lines, gain("new", "weak", "strong"), source="")
    one, both = protocol.topic.verdicts()
    assert (one.verdict, both.verdict) == (YES, NO)
    assert (one.level, both.level) == (1 - ALPHA, 1 - ALPHA / 2)
    assert [effect.estimate for effect in both.effects] == [15.5, -9.5]
    assert protocol.topic.rerun("one", [2]).to_numpy().tolist() == [[11, 12]]


def test_rounding_of_the_stored_results_is_not_shown_as_an_effect(toy, monkeypatch):
    protocol, lines, _ = toy
    results = pd.DataFrame({"new": [70.334, 69.667] * 6, "weak": 70})  # a third up and down
    monkeypatch.setattr(type(lines), "stored", lambda self: results)
    protocol.claim("one", "bagging", "", lines, gain("new", "weak"), source="")
    assert protocol.topic.verdicts()[0].effects[0].estimate == 0


@pytest.mark.parametrize(("scale", "shown"), [(300, 0.037), (3, 3.7)])
def test_a_rerun_has_as_many_decimals_as_the_size_of_its_effects_needs(
    toy, monkeypatch, scale, shown
):
    protocol, lines, _ = toy
    results = pd.DataFrame({"new": [81] * 12, "weak": 70})
    monkeypatch.setattr(type(lines), "stored", lambda self: results)
    effect = lambda results: gain("new", "weak")(results) / scale  # noqa: E731
    protocol.claim("one", "bagging", "", lines, effect, source="", unit="percent")
    assert protocol.topic.rerun("one", [2]).to_numpy().tolist() == [[shown, shown]]
