"""The machinery of the study, on sets small enough to run whole."""

from dataclasses import replace

import numpy as np
import pytest

import descentlab as dl
from descentlab import study
from descentlab.data.networks import default_network
from descentlab.study import Plan, command, run_search
from descentlab.study.results import CURVES

PLAN = Plan("moons", False, dl.GradientDescent(), (0.001, 0.3, 1e9), seeds=(0, 1), epochs=4)
MOONS = dl.load("moons")


@pytest.mark.parametrize("optimizer", [dl.GradientDescent(), dl.Momentum(beta=0.5), dl.Adam()])
def test_each_curve_is_what_train_gives_for_that_optimizer_rate_and_seed(optimizer):
    plan = replace(PLAN, optimizer=optimizer, rates=(0.001, 0.1), batch_size=50)
    search = run_search(plan, MOONS)
    for rate, trial in search.trials.items():
        for seed in plan.seeds:
            alone = dl.train(default_network(MOONS), optimizer.but(lr=rate), MOONS, 4, 50, seed)
            for name in CURVES:
                assert getattr(trial, name)[seed].tolist() == getattr(alone, name)
            if rate == search.best_rate:
                assert search.test_accuracy[seed] == alone.score(MOONS.test)[1]


def test_the_test_part_is_scored_once_a_seed_and_chooses_nothing(monkeypatch):
    misleading = replace(MOONS, test=dl.Part(MOONS.test.x, 1 - MOONS.test.y))
    scored, score = [], dl.History.score
    monkeypatch.setattr(dl.History, "score", lambda h, part: scored.append(part) or score(h, part))
    search = run_search(PLAN, misleading)
    assert search.best_rate == 0.3
    assert search.test_accuracy.max() < 0.3
    assert sum(part is misleading.test for part in scored) == len(PLAN.seeds)


def test_a_diverged_run_is_flagged_counted_and_never_chosen():
    done = []
    lost = run_search(PLAN, MOONS, done.append).trials[1e9]
    assert all("Diverged" in why for why in lost.diverged)
    assert lost.train_loss.shape == (2, 4) and np.isnan(lost.train_loss).all()
    assert sum(done) == PLAN.total_epochs
    with pytest.raises(ValueError, match="diverged at every rate"):
        run_search(replace(PLAN, rates=(1e9,)), MOONS)


@pytest.fixture
def ran(monkeypatch):
    """Give the command a small study, and list the plans that it really runs."""
    ran = []
    monkeypatch.setattr(command, "PLANS", (PLAN, replace(PLAN, optimizer=dl.Adam())))
    monkeypatch.setattr(command, "CLASSIC", replace(PLAN, data="xor", rates=(0.1,), seeds=(0,)))
    monkeypatch.setattr(command, "run_search", lambda p, *a: ran.append(p) or run_search(p, *a))
    return ran


def test_the_command_writes_what_recorded_reads(ran, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(command, "SHIPPED", tmp_path / "shipped.json")
    assert study.main([str(tmp_path / "mine")]) == 0
    out, err = capsys.readouterr()
    mine = study.recorded(tmp_path / "mine")
    assert out.strip() == repr(mine) and "100%" in err
    assert mine.classic.settings["data"] == "XOR"
    assert mine.versions["numpy"] == np.__version__
    saved, fresh = mine.searches["Moons"]["GradientDescent"], run_search(PLAN, MOONS)
    for rate in PLAN.rates:
        assert saved.trials[rate].diverged == fresh.trials[rate].diverged
        np.testing.assert_allclose(
            saved.trials[rate].validation_loss, fresh.trials[rate].validation_loss, rtol=1e-5
        )
    assert not command.SHIPPED.exists()
    study.main([str(tmp_path / "mine"), "--ship"])
    assert repr(study.recorded(command.SHIPPED)) == repr(mine)


def test_an_interrupted_study_goes_on_to_the_same_result(ran, tmp_path, monkeypatch, capsys):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(dl.Adam, "step", interrupt)
        assert study.main([str(tmp_path / "a")]) == 130
    assert "same command" in capsys.readouterr().err
    ran.clear()
    study.main([str(tmp_path / "a")])
    assert ran == [command.PLANS[1], command.CLASSIC]
    study.main([str(tmp_path / "b")])
    assert (tmp_path / "a/study.json").read_text() == (tmp_path / "b/study.json").read_text()


def test_a_damaged_or_outdated_search_is_run_again(ran, tmp_path, monkeypatch):
    arguments = [str(tmp_path), "--only", "moons-sample"]
    study.main(arguments)
    assert study.recorded(tmp_path).classic is None
    (tmp_path / "moons-sample-GradientDescent.json").write_text('{"settings":')
    monkeypatch.setattr(command, "PLANS", (PLAN, replace(PLAN, optimizer=dl.Adam(beta1=0.5))))
    ran.clear()
    study.main(arguments)
    assert ran == list(command.PLANS)
    monkeypatch.setattr(command, "versions", lambda: {"numpy": "another"})
    study.main(arguments)
    assert ran == list(command.PLANS) * 2


def test_faults_are_messages(ran, tmp_path, capsys):
    (tmp_path / "a file").touch()
    assert study.main([str(tmp_path / "a file")]) == 1
    assert "a file" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        study.main([str(tmp_path), "--only", "classic", "--ship"])  # would ship a part of a study
    with pytest.raises(ValueError, match="no finished study"):
        study.recorded(tmp_path)
