"""The library in the real browser edition: pictures without Matplotlib, limits, and training."""

import io
from base64 import b64decode

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from browser.edition import visitor
from descentlab import labs
from descentlab.common.browser import NotInBrowser
from descentlab.live import export

pytestmark = pytest.mark.slow
SAVED_CELLS = "jupyterapp.shell.currentWidget.model.toJSON().cells"


@pytest.fixture(scope="module")
def tab(browser, host):
    with visitor(browser, host) as tab:
        tab.open("notation.ipynb")  # it has nothing to run
        yield tab


def coarse(png):
    """Blurred enough that two painters' fonts and anti-aliasing hardly differ."""
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB").resize((46, 24), Image.BOX), float)


def test_pictures_are_stored_and_exported_and_look_like_matplotlibs(tab):
    (race,) = tab.run(
        "race = labs.Race()\nrace",
        "race.still()",
        "dl.check(lambda lr, beta: lr, 'heavy ball rate')",
        "dl.train(dl.MLP(2, 4, 2), dl.Adam(), dl.load('moons'))",
        "race.save('race.png')",
    )
    expect(tab.page.locator(".jp-OutputArea img")).to_have_count(4)
    expect(tab.page.locator(".jp-OutputArea img").first).to_be_hidden()  # the lab is live
    outputs = [output for cell in tab.page.evaluate(SAVED_CELLS) for output in cell["outputs"]]
    stored = [b64decode(o["data"]["image/png"]) for o in outputs if "image/png" in o["data"]]
    race.root.locator("summary").click()
    files = {}
    for kind in ("PNG", "CSV"):
        with tab.page.expect_download() as download:
            race.press(kind)
        files[kind] = download.value.path().read_bytes()

    twin = labs.Race()
    expected = coarse(export.render(twin.engine, "png"))
    other = coarse(export.render(labs.Race(lr=0.001).engine, "png"))
    for png in (files["PNG"], *stored[:2]):
        assert abs(coarse(png) - expected).mean() < abs(coarse(png) - other).mean() / 2
    assert files["CSV"].splitlines()[0] == export.render(twin.engine, "csv").splitlines()[0]
    assert tab.python("len(open('race.png', 'rb').read())") == str(len(files["PNG"]))


def test_a_missing_package_takes_one_sentence_and_the_run_goes_on(tab):
    tab.run("data = dl.read_table('orchard.csv')", "labs.Trainer(data)", "print('The end.')")
    assert tab.state() == "live" and not tab.problems()
    said = [text.strip() for text in tab.page.locator(".jp-OutputArea-output").all_inner_texts()]
    assert said == [str(NotInBrowser("pandas"))] * 2 + ["The end."]


def test_training_streams_beside_another_slider_and_pauses(tab):
    trainer, race = tab.run("trainer = labs.Trainer(epochs=200, units=32)\ntrainer", "labs.Race()")
    expect(trainer.notes).not_to_have_text(trainer.notes.text_content())
    race.handle("η").press("ArrowLeft")
    race.assert_right_picture()
    expect(trainer.notes).not_to_have_text(trainer.notes.text_content())

    trainer.root.get_by_label("Pause").check()
    expect(trainer.code).to_contain_text("paused=True")
    steps = tab.python("len(trainer.history.batch_loss)")
    tab.page.wait_for_timeout(1000)
    assert tab.python("len(trainer.history.batch_loss)") == steps

    trainer.handle("epochs").press("Home")
    trainer.root.get_by_label("Pause").uncheck()
    trainer.finish()
    stored = f"JSON.stringify({SAVED_CELLS}[1].outputs[0].data)"  # the finished run's picture
    tab.page.wait_for_function(f"{stored}.includes('1 epoch: validation')", polling=200)
    assert "image/png" in tab.page.evaluate(stored)
