"""A comparison as a page. The template escapes whatever it is given."""

from importlib.resources import files

import jinja2
import numpy as np

from recbook.data import Interactions
from recbook.evaluation.intervals import Estimate
from recbook.own_data import advice
from recbook.own_data.contenders import Contender
from recbook.own_data.standings import Standings
from recbook.own_data.trials import SAMPLE_ITEMS, sample_users


def render(found: Standings, whole_page: bool) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"shown": advice.shown, "as": _formatted}
    template = files("recbook.own_data").joinpath("report.html").read_text("utf-8")
    ranked = found.ranked
    return environment.from_string(template).render(
        found=found,
        whole_page=whole_page,
        paragraphs=advice.paragraphs(found),
        command=advice.command(found),
        bars={
            name: _bar(score, max(e.high for e in ranked.values()))
            for name, score in ranked.items()
        },
        departures={name: _departures(found.contenders[name]) for name in ranked},
        samples=_samples(found),
    )


def _formatted(value: object, form: str = "") -> str:
    """In a narrow table, an interval may go below its number."""
    return format(value, form).replace("\N{NO-BREAK SPACE}±", " ±")


def _bar(score: Estimate, widest: float) -> dict[str, str]:
    """Where the score and the ends of its interval lie, as shares of the bar's room."""
    places = {"low": max(score.low, 0), "value": score.value, "high": score.high}
    return {name: f"{place / (widest or 1):.1%}" for name, place in places.items()}


def _departures(entered: Contender) -> list[tuple[str, object, str]]:
    """Each setting in which a paper's model is not the paper's, and what the paper does."""
    paper, ours = entered.preset.paper if entered.preset else {}, entered.chosen.settings()
    return [
        (name, ours[name], theirs) for name, (value, theirs) in paper.items() if ours[name] != value
    ]


def _samples(found: Standings) -> list[dict[str, list[tuple[object, bool]]]]:
    """For a few unnamed users, lists of titles, each with whether it found a hidden row."""
    split, items, samples = found.split, found.data.items, []
    titles = {} if items is None or "title" not in items else items["title"].dropna().to_dict()
    for user in sample_users(split):
        hidden = _latest(split.test, user)
        lists = {"Had": _latest(split.train.liked, user), "Hidden": hidden}
        lists = {label: items[:SAMPLE_ITEMS] for label, items in lists.items()}
        entries = {label: [(item, False) for item in items] for label, items in lists.items()}
        for name in (found.advised, "popular"):
            listed = found.samples[name]["item"][found.samples[name]["user"] == user]
            entries[f"`{name}` lists"] = [(item, item in hidden) for item in listed]
        samples.append(
            {
                label: [(titles.get(item) or item, hit) for item, hit in items]
                for label, items in entries.items()
            }
        )
    return samples


def _latest(rows: Interactions, user: object) -> list:
    own = rows[rows.users == rows.user_positions([user])[0]]
    times = np.zeros(len(own)) if own.times is None else own.times
    return own.item_ids[own.items[np.lexsort((own.items, -times))]].tolist()
