"""Reruns, reloads, restarts and mistakes."""

import re
import shutil

import nbformat
from playwright.sync_api import expect

from browser.driver import IDLE

WIDGETS = "len(__import__('ipywidgets').widgets.widget._instances)"
LABS_ALIVE = "gc.collect() * 0 + sum(type(thing) is labs.Race for thing in gc.get_objects())"
SULKY = """from dataclasses import dataclass
@dataclass(frozen=True)
class Sulky(dl.Optimizer):
    lr: float = 0.05
    def step(self, theta, g, state, t):
        return theta - self.lr * g * (1 // (self.lr > 0.001))
labs.Race(Sulky)"""


def assert_reopens_as_pictures(tab, name):
    tab.command("docmanager:save")
    assert "widgets" not in nbformat.read(tab.root / name, as_version=4).metadata
    tab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    tab.open(name)
    tab.page.wait_for_timeout(2000)  # time for a dead widget to complain
    expect(tab.page.locator(".jp-Cell:has(.dl-predict) img").first).to_be_visible()
    expect(tab.page.locator(".dl-predict").first).to_be_visible()
    expect(tab.page.get_by_text("Run its cell to make it live").first).to_be_visible()
    assert not re.search(
        "model not found|Loading widget|Error|No renderer|:has",
        tab.page.locator(".jp-Notebook").inner_text(),
    )


def test_running_a_cell_fifty_times_leaves_one_lab(tab):
    tab.run("import gc\nlabs.predict('momentum-path', labs.Race())")
    before = tab.python(WIDGETS)
    for _ in range(50):
        tab.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
        tab.command("notebook:run-cell")
    (race,) = tab.labs()
    assert (tab.python(WIDGETS), tab.python(LABS_ALIVE)) == (before, "1")
    race.handle("η").press("ArrowLeft")
    assert race.assert_right_picture().settings.lr == 0.085


def test_two_labs_and_one_shown_twice(tab):
    first, other, again = tab.run("race = labs.Race()\nrace", "labs.Race()", "race")
    again.handle("η").press("ArrowLeft")
    assert [lab.assert_right_picture().settings.lr for lab in (first, other, again)] == [
        0.085,
        0.09,
        0.085,
    ]


def test_a_students_error_shows_in_the_lab_and_goes_away(tab):
    (race,) = tab.run(SULKY)
    race.handle("η").press("Home")
    expect(race.error).to_contain_text("ZeroDivisionError")
    expect(race.error).to_contain_text("line 6: return theta - self.lr * g")
    race.press("Reset")
    expect(race.error).to_be_hidden()
    expect(race.notes).to_contain_text("Sulkyη = 0.05")


def test_a_saved_notebook_reopens_as_pictures(tab):
    name = tab.write("labs.predict('momentum-path', labs.MomentumRace())")
    tab.open(name)
    tab.run_all()
    expect(tab.page.locator(".jp-OutputArea img")).to_be_hidden()
    expect(tab.page.locator(".dl-still")).to_be_hidden()
    assert_reopens_as_pictures(tab, name)


def test_training_through_pause_other_cells_interrupt_reload_and_restart(tab):
    (lab,) = tab.run("trainer = labs.Trainer(epochs=1)\ntrainer", "print('other cell')")
    lab.handle("η").press("ArrowRight")
    lab.finish()
    expect(lab.notes).to_contain_text("Dashed")
    lab.handle("epochs").press("End")
    expect(lab.notes).to_contain_text(re.compile(r"Epoch ([3-9]|\d\d)"))

    lab.root.get_by_label("Pause").check()
    paused = lab.picture()
    tab.page.wait_for_timeout(500)
    assert lab.picture() == paused
    lab.handle("batch size").press("Home")  # a run long enough for all that follows
    lab.root.get_by_label("Pause").uncheck()

    def assert_training(lab):
        expect(lab.notes).not_to_have_text(lab.notes.text_content())
        assert not tab.problems()

    tab.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 2")
    tab.command("notebook:run-cell")
    tab.command("notebook:interrupt-kernel")
    assert_training(lab)
    assert tab.page.locator(".jp-Cell-outputArea").last.inner_text().strip() == "other cell"

    tab.command("docmanager:save")
    tab.page.reload()
    tab.page.wait_for_function(IDLE)
    (lab,) = tab.labs()
    assert_training(lab)

    tab.command("notebook:clear-all-cell-outputs")
    while tab.python("trainer.view.is_watched()") == "True":
        tab.page.wait_for_timeout(300)
    steps = tab.python("len(trainer.history.batch_loss)")
    tab.page.wait_for_timeout(300)
    assert tab.python("len(trainer.history.batch_loss)") == steps

    tab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    tab.page.wait_for_function(IDLE)
    (lab,) = tab.run_all()
    lab.handle("epochs").press("ArrowRight")
    expect(lab.notes).to_contain_text("Epoch 2")


def test_an_idle_lab_sends_nothing_and_schedules_nothing(tab):
    sent = []
    tab.page.on("websocket", lambda socket: socket.on("framesent", lambda data: sent.append(data)))
    race, trainer = tab.run("race = labs.Race()\nrace", "trainer = labs.Trainer(epochs=1)\ntrainer")
    race.handle("η").press("ArrowLeft")
    trainer.handle("η").press("ArrowLeft")
    trainer.finish()
    assert tab.python("[lab.engine.worker._timer for lab in (race, trainer)]") == "[None, None]"
    assert sent
    sent.clear()
    tab.page.wait_for_timeout(1500)
    assert not [data for data in sent if "comm_msg" in str(data)]


def test_a_half_run_lesson_reopens_as_pictures(tab):
    """With some cells not run, Jupyter does not trust the saved file and drops its styles."""
    name = shutil.copy(tab.root / "01-softmax.ipynb", tab.root / "half.ipynb").name
    tab.open(name)
    tab.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 6")
    tab.command("notebook:run-all-above")
    tab.labs()
    assert_reopens_as_pictures(tab, name)
