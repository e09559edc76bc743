import base64

import pytest
from bs4 import BeautifulSoup

from recbook.evaluation.intervals import Estimate, Measurement
from recbook.pages import plots


@pytest.fixture
def shown(monkeypatch):
    def show(fig):
        bundles = []
        monkeypatch.setattr(plots, "display", lambda bundle, raw: bundles.append(bundle))
        plots.show(fig, 'Two "panels" <here>')
        return BeautifulSoup(bundles[0]["text/html"], "html.parser")

    return show


def grid():
    fig, axes = plots.figure(2, 2, sharex="col", sharey="row")
    for ax in axes.flat:
        ax.plot([1, 2], label="one")
        ax.plot([2, 1], label="two")
    for n in range(2):
        axes[0, n].set_title(f"column {n}")
        axes[1, n].set_xlabel(f"x {n}")
        axes[n, 0].set_ylabel(f"row {n}")
    return fig


def test_on_a_phone_each_panel_has_a_row_and_the_labels_that_it_shared(shown):
    picture = shown(fig := grid())
    assert picture.img["alt"] == 'Two "panels" <here>'
    assert (picture.img["width"], picture.source["width"]) == ("760", "370")
    panels = sorted(fig.axes, key=lambda ax: -ax.get_position().y0)
    assert [(ax.get_title(), ax.get_xlabel(), ax.get_ylabel()) for ax in panels] == [
        (f"column {column}", f"x {column}", f"row {row}") for column in (0, 1) for row in (0, 1)
    ]
    assert all(ax.get_xticklabels() and ax.get_yticklabels() for ax in panels)
    for address in (picture.img["src"], picture.source["srcset"]):
        assert base64.b64decode(address.partition(",")[2]).count(b"<!-- one -->") == 1


def test_long_names_stay_on_the_figure_and_clear_of_each_other(shown):
    names = [f"A long name for the model with the number {n}" for n in range(6)]
    fig, (left, right) = plots.figure(2)
    left.barh(names, range(6))
    right.bar([f"setting {n}" for n in range(9)], range(9))
    shown(fig)
    fig.draw_without_rendering()
    for labels in (left.get_yticklabels(), right.get_xticklabels()):
        boxes = [label.get_window_extent() for label in labels]
        assert all(box.x0 >= 0 and box.count_overlaps(boxes) == 1 for box in boxes)
    assert left.get_position().width > 0.5


def test_a_figure_gives_the_same_bytes_each_time(shown):
    assert shown(grid()) == shown(grid())


def test_a_panel_of_another_kind_takes_no_label_from_its_neighbour(shown):
    fig, (curve, picture) = plots.figure(2)
    curve.plot([1, 2])
    curve.set_ylabel("loss")
    picture.imshow([[1, 2]])
    shown(fig)
    assert picture.get_ylabel() == ""


def test_a_legend_fits_both_widths(shown, monkeypatch):
    fig, ax = plots.figure()
    for name in ["WWW MMM WWW", "MFM-HNN", "MMM-WWW", "CDL", "ConvMF", "Weighted MF"]:
        ax.plot([1, 2], label=name)
    shares = []

    def measure(*_, **__):
        shares.append(fig.legends[0].get_window_extent().width / fig.bbox.width)

    monkeypatch.setattr(fig, "savefig", measure)
    shown(fig)
    assert len(shares) == 2 and all(0.5 < share <= 1 for share in shares)


def test_a_kept_series_has_one_colour_whatever_stands_beside_it(monkeypatch):
    monkeypatch.setattr(plots, "_kept", [])
    plots.keep_colours("EASE", "DMF")
    point = {1: Estimate({0: Measurement(0.5)})}
    _, (left, right) = plots.figure(2)
    plots.lines(left, {"EASE": point, "DMF": point}, "x", "y")
    plots.dots(right, {"other": point, "DMF": point}, "x")
    assert [line.get_color() for line in left.lines] == plots.COLOURS[:2]
    assert [bar[0].get_color() for bar in right.containers] == plots.COLOURS[2:0:-1]
