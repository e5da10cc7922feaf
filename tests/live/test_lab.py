import asyncio
import csv
import io
import signal
import subprocess
import sys

import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances
from PIL import Image

from descentlab.live import Lab, Point, Slider, Text, Timeline, decades, fit


class Line(Lab):
    presets = {"Steep": {"slope": 5}}

    def controls(self):
        self.draws = 0
        return {
            "slope": Slider("slope", 1, decades(0.1, 10)),
            "name": Text("name", "line"),
            "at": Point((0.0, 0.0)),
            "step": Timeline(),
        }

    def length(self, s):
        return 4

    def draw(self, s, panel):
        self.draws += 1
        x = np.arange(self.step + 1)
        panel.frame((0, 4), (0, 10), s.name)
        panel.line(x, x * s.slope * (1 // (s.slope != 3)))  # fails at a slope of 3
        panel.drag("point", s.at, lambda x, y: {"at": (x, y)})
        self.note(s.name, f"slope {s.slope}")

    def table(self):
        return {self.settings.name: [-1.5, self.settings.name]}


class Counter(Lab):
    def controls(self):
        return {"goal": Slider("goal", 3, [3, 5, 10**9])}

    def work(self, s):
        self.count = 0
        while self.count < s.goal:
            self.count += 1
            yield

    def draw(self, s, panel):
        self.note(str(self.count))


def connect(lab):
    """Stand in for the browser: return a way to send requests, and the list of what comes back."""
    view, heard = lab.open(), []
    view.canvas.send = lambda message, buffers=(): heard.append((message, buffers))
    view.answer({"everything": True, "id": 0})
    return view.answer, heard


def test_widget_and_python_drive_the_same_lab():
    lab = Line()
    lab.widget("slope").value = 2
    assert lab.settings.slope == 2
    lab.set(slope=1.234)  # between two stops
    assert (lab.widget("slope").value, lab.widget("slope").label) == (1.234, "1.234")
    assert lab.draws == 3
    lab.set(slope=1.234)
    assert lab.draws == 3


def test_a_request_is_drawn_once_and_never_written_back():
    lab = Line()
    ask, heard = connect(lab)
    position = lab.store.controls["slope"].stops.index(2)
    ask({"id": 7, "sliders": {"slope": position}})
    assert (lab.settings.slope, lab.widget("slope").value) == (2, 1)
    lab.widget("slope").index = position  # the slider's own message follows
    assert [message["answers"] for message, _ in heard] == [0, 7]


@pytest.mark.parametrize("request_", [{}, {"sliders": {"nonsense": 1}}, {"save": "exe"}])
def test_every_request_is_answered(request_):
    ask, heard = connect(Line())
    ask({"id": 5, **request_})
    assert heard[-1][0]["answers"] == 5
    assert bool(heard[-1][0].get("error")) == bool(request_)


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
    assert "other" in [mark.get("text") for mark in heard[-1][0]["still"]["0 axes"]]
    ask({"id": 1, "pointer": [0, *to_pixels((1, 7))]})
    assert lab.settings.at == pytest.approx((1, 7))


def test_an_error_names_the_students_line_and_passes():
    lab = Line(slope=3)
    assert "ZeroDivisionError" in repr(lab) and "panel.line(x, x *" in lab.error
    lab.set(slope=2)
    assert repr(lab) == "Line\nline  slope 2.0"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"slope": 0}, "slope must be a number from 0.1 to 10"),
        ({"slope": np.nan}, "slope must be"),
        ({"slop": 1}, "no setting 'slop'"),
        ({"at": (1, 2, 3)}, "two finite numbers"),
        ({"step": -1}, "step must be"),
    ],
)
def test_a_bad_setting_is_named_and_changes_nothing(change, words):
    lab = Line()
    with pytest.raises(ValueError, match=words):
        lab.set(name="changed", **change)
    assert lab.code == "Line()"


def test_presets_start_from_the_opening_settings():
    lab = Line(name="mine")
    lab.set(step=2)
    lab.preset("Steep")
    assert lab.code == "Line(slope=5.0, name='mine')"
    lab.reset()
    assert lab.code == "Line(name='mine')"


def test_closing_leaves_no_widget():
    before = set(_instances)
    lab = Line()
    lab.open()
    assert set(_instances) > before
    lab.close()
    assert set(_instances) <= before


def test_long_work_gives_way_and_stops_when_nobody_watches(monkeypatch):
    async def scenario():
        lab = Counter(goal=10**9)
        await asyncio.sleep(0.02)
        assert lab.count == 1  # no canvas yet
        connect(lab)
        while lab.count < 100:
            await asyncio.sleep(0.001)
        monkeypatch.setattr("descentlab.live.view.SILENCE_SECONDS", 0)
        stopped_at = lab.count
        await asyncio.sleep(0.02)
        assert lab.count == stopped_at
        monkeypatch.undo()
        lab.set(goal=5)
        while lab.engine.worker.job:
            await asyncio.sleep(0.001)
        assert repr(lab) == "Counter\n5"

    asyncio.run(asyncio.wait_for(scenario(), 60))


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF"), ("gif", b"GIF8")]
)
def test_export_treats_names_as_text_and_never_overwrites(tmp_path, kind, start):
    lab, path = Line(name=r"$\nonsense$ <b> 猫", step=2), tmp_path / f"line.{kind}"
    lab.save(path)
    assert path.read_bytes().startswith(start)
    assert lab.step == 2
    with pytest.raises(ValueError, match="already exists"):
        lab.save(path)
    if kind == "gif":
        with Image.open(path) as gif:
            assert gif.n_frames == 5


def test_a_spreadsheet_gets_no_formula(tmp_path):
    Line(name="=1+1").save(tmp_path / "line.csv")
    rows = list(csv.reader(io.StringIO((tmp_path / "line.csv").read_text("utf-8-sig"))))
    assert rows == [["'=1+1"], ["-1.5"], ["'=1+1"]]


def test_work_goes_on_after_a_long_silence_if_a_canvas_answers():
    async def scenario():
        lab = Counter(goal=10**9)
        ask, heard = connect(lab)
        lab.view._heard_at -= 60  # as after a long cell
        heard.clear()
        await asyncio.sleep(0.02)
        assert heard[-1][0]["working"]  # which a canvas answers
        ask({})
        stopped_at = lab.count
        while lab.count == stopped_at:
            await asyncio.sleep(0.001)

    asyncio.run(asyncio.wait_for(scenario(), 60))


class Interrupted(Counter):
    """Is interrupted once, in the middle of a piece of work."""

    interrupt = staticmethod(lambda: signal.raise_signal(signal.SIGINT))
    starts = 0

    def work(self, s):
        self.starts += 1
        for _ in super().work(s):
            if (self.starts, self.count) == (1, 2):
                self.interrupt()
            yield 1e-9


@pytest.fixture
def usual_interrupts():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_an_interrupt_waits_for_a_piece_to_end_so_the_work_can_go_on(usual_interrupts):
    lab = Interrupted(goal=5)
    with pytest.raises(KeyboardInterrupt):
        lab.finish()
    assert lab.count == 2 and not lab.error
    lab.finish()
    assert (lab.count, lab.starts) == (5, 1)


@pytest.mark.parametrize("go_on", [Lab.finish, Lab.reset, lambda lab: lab.set(goal=3)])
def test_an_interrupt_in_a_long_piece_says_how_to_go_on(usual_interrupts, monkeypatch, go_on):
    monkeypatch.setattr("descentlab.live.interrupts.LONGEST_WAIT", -1)
    lab = Interrupted(goal=5)
    _, heard = connect(lab)
    with pytest.raises(KeyboardInterrupt):
        lab.finish()
    assert "press Reset" in heard[-1][0]["error"] and heard[-1][0]["blank"]
    go_on(lab)
    lab.finish()
    assert lab.count == lab.settings.goal and not lab.error


def test_reset_ends_a_complaint_and_stops_play():
    lab = Line()
    ask, heard = connect(lab)
    lab.store.controls["slope"].label = "m  the slope"
    ask({"id": 1, "typed": {"slope": "20"}})
    assert heard[-1][0]["error"].startswith("m must be")
    lab.reset()
    assert heard[-1][0]["error"] == ""
    lab.view.player.toggle()
    assert lab.step == 0 and heard
    lab.reset()
    assert lab.step == 4 and not lab.view.player.worker.job and not lab.moving


class Growing(Lab):
    layout = (1, 1)

    def controls(self):
        return {"top": Slider("top", 1, [1, 10, 1000])}

    def draw(self, s, fitted, unframed):
        fitted.frame((0, 1), fit([0, s.top]))
        unframed.line([0, 1], [0, s.top])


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
