"""Marks, fitted axes and `panel.ax`."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from descentlab.live import Lab, Slider, fit
from descentlab.live.picture.canvas_painter import CanvasPainter
from small_labs import Line, connect


def test_marks_are_at_the_pixels_of_a_matplotlib_axes_and_still_layers_go_once():
    lab = Line()
    ask, heard = connect(lab)
    lab.set(slope=2)
    frame, (buffer,) = heard[-1]
    offset, count = frame["moving"][0]["xy"]
    found = np.frombuffer(buffer, np.float32, count, offset).reshape(-1, 2)
    figure = lab.figure()
    notes_height = figure.bbox.height - lab.height

    def to_pixels(points):
        return figure.axes[0].transData.transform(points) - (0, notes_height)

    np.testing.assert_allclose(found, to_pixels([(x, 2 * x) for x in range(5)]), rtol=1e-6)
    assert not frame["still"]
    lab.set(name="other")
    assert "other" in [mark.get("text") for mark in heard[-1][0]["still"]["0"]]
    ask({"id": 1, "pointer": [0, *to_pixels((1, 7))]})
    assert lab.settings.at == pytest.approx((1, 7))


class Growing(Lab):
    layout = (1, 1)

    def controls(self):
        return {"top": Slider("top", 1, [1, 10, 1000])}

    def draw(self, s, fitted, unframed):
        fitted.frame((0, 1), fit([0, s.top]))
        unframed.line([0, 1], [0, s.top])


class Titled(Lab):
    layout = (1, 1)

    def controls(self):
        return {"n": Slider("n", 0, [0, 1, 2])}

    def draw(self, s, changing, fixed):
        changing.frame((0, 1), (0, 1), f"title {s.n}")
        fixed.frame((0, 1), (0, 1), "title fixed")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), max_size=8))
def test_the_two_canvases_together_always_show_the_present_axes_once(moves):
    lab, layers = Titled(), {}
    painter = CanvasPainter(lab.scene)
    for n, dragging in [(0, False), *moves]:
        lab.set(n=n)
        frame, _ = painter.frame(dragging=dragging)
        layers |= frame["still"] | {"moving": frame.get("moving", layers.get("moving"))}
        words = [mark.get("text", "") for marks in layers.values() for mark in marks]
        assert sorted(w for w in words if "title" in w) == [f"title {n}", "title fixed"]


def test_axes_that_a_drag_keeps_changing_stop_repainting_the_still_canvas():
    lab = Titled()
    painter, repainted = CanvasPainter(lab.scene), []
    painter.frame()
    for n in (1, 2, 1, 2, 2, 2):
        lab.set(n=n)
        repainted.append(bool(painter.frame(dragging=True)[0]["still"]))
    assert repainted == [True, True, False, False, True, False]


def test_axes_fit_their_data_and_hold_still_during_a_drag():
    lab = Growing()
    ask, heard = connect(lab)
    ask({"id": 1, "input": "drag", "sliders": {"top": 2}})
    assert not heard[-1][0]["still"] and heard[-1][0]["moving"]
    ask({"id": 2, "input": "released"})
    assert all(1000 < panel.axes.y.end <= 1500 for panel in lab.scene.panels)


class WithMatplotlib(Growing):
    def draw(self, s, left, right):
        left.frame((0, 1), (0, 1))
        left.ax.text(0.5, 0.5, rf"$\eta^{{{s.top}}}$")
        left.line([0, 1], [0, 1], "tab:red", drawstyle="steps")
        right.ax.pcolormesh([0, 1], [0, s.top], [[0, 1], [2, 3]], shading="gouraud")
        right.dots(0.5, s.top / 2)


def test_whatever_is_added_to_ax_is_shown_once(tmp_path):
    lab = WithMatplotlib()
    _, heard = connect(lab)
    lab.set(top=10)
    (image,) = heard[-1][0]["still"]["matplotlib"]
    assert image["kind"] == "image" and not heard[-1][0]["error"]
    left, right = lab.figure().axes
    assert [text.get_text() for text in left.texts] == [r"$\eta^{10}$"] and len(left.lines) == 1
    assert right.get_ylim() == lab.scene.panels[1].axes.y[:2] and right.get_ylim()[1] >= 10
    lab.save(tmp_path / "lab.pdf")


def test_no_live_frame_of_any_lab_imports_matplotlib():
    code = """
import sys
from descentlab import labs
for kind in vars(labs).values():
    if isinstance(kind, type):
        lab = kind()
        lab.open().answer({"everything": True})
        lab.preset(list(lab.presets)[-1])
        assert not lab.error and not lab.scene.figure
assert "matplotlib" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "change", [lambda ax: ax.set(xlim=(0, 4), aspect="equal"), lambda ax: ax.set_yscale("symlog")]
)
def test_marks_follow_an_axes_that_was_reshaped(change):
    class Reshaped(Lab):
        def draw(self, s, panel):
            panel.frame((0, 1), (0, 5))
            change(panel.ax)
            panel.dots([1], [3], "C1", markersize=20, zorder=3, label="a dot")

    (panel,) = Reshaped().scene.panels
    assert len(panel.marks) == 1
    panel.matplotlib.figure.draw_without_rendering()
    expected = panel.matplotlib.transData.transform((1, 3))
    np.testing.assert_allclose(panel.axes.to_pixels((1, 3)), expected)
