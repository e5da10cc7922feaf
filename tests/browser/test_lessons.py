"""Every lesson, in a real JupyterLab on a projector's screen."""

import sys

import pytest
from playwright.sync_api import expect

from descentlab.classroom.lessons import lessons

PEAK_MEGABYTES = "[int(l.split()[1]) // 1024 for l in open('/proc/self/status') if 'VmHWM' in l][0]"

CUT_TEXT = """lab => [...lab.querySelectorAll("label, button, .widget-readout")]
  .filter(e => e.clientWidth && e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"""


# Half a minute each. These five are a sample, and .ci/run goes through the rest.
QUICK = ("00", "01", "02", "09", "12")
LESSONS = [
    pytest.param(path, id=path.stem, marks=() if path.name.startswith(QUICK) else pytest.mark.slow)
    for path in lessons()
]


@pytest.mark.parametrize("path", LESSONS)
def test_every_slider_changes_its_picture(tab, path):
    tab.open(path.name)
    expect(tab.page.locator(".jp-OutputArea img").first).to_be_attached()  # before it is run
    assert "model not found" not in tab.page.content()
    live = tab.run_all()
    if sys.platform == "linux":
        assert int(tab.python(PEAK_MEGABYTES)) < 400
    room = tab.page.locator(".jp-Notebook .jp-WindowedPanel-outer").bounding_box()["height"]

    for lab in live:
        lab.picture()
        name = lab.root.locator(".dl-title").inner_text()
        assert lab.root.bounding_box()["height"] <= room, name
        assert lab.root.evaluate(CUT_TEXT) == [], name
        assert lab.canvas.get_attribute("aria-label").startswith(f"{name}. ")
        for handle in lab.root.locator(".noUi-target:not([disabled]) .noUi-handle").all():
            label, opening = handle.get_attribute("aria-label"), lab.picture()
            pictures = [opening]
            for key in ("Home", "End"):
                handle.press(key)
                pictures.append(lab.picture())
                assert not tab.problems(), (name, label, key)
                _, (_, moving_ink) = pictures[-1]
                assert moving_ink > 50, (name, label, key)
            assert any(picture != opening for picture in pictures), (name, label)
            lab.press("Reset")

    for cell in tab.page.locator(".jp-Cell:has(.dl-predict)").all():
        choice, code = cell.locator(".dl-predict details").first, cell.locator(".dl-drawer code")
        expect(choice.locator("p")).to_be_hidden()
        choice.locator("summary").click()
        expect(choice.locator("p")).to_be_visible()
        before = code.text_content()
        cell.locator(".dl-live").click()
        expect(code).not_to_have_text(before)
    assert not tab.problems()
