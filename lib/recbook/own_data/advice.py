"""Which model to start with, in words, and the command that trains it."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scipy import special

from recbook.evaluation.intervals import Z_95
from recbook.own_data.presets import MODELS

if TYPE_CHECKING:
    from recbook.own_data.comparison import Comparison

FALSE_WINS = 0.025  # the chance, over all models together, that luck alone makes a winner


def winners(found: "Comparison") -> list[str]:
    """Those that beat `popular`, best first. The more were tried, the clearer each must be."""
    ranked = found.ranked
    share = FALSE_WINS / max(len(ranked) - 1, 1)  # Bonferroni's correction
    errors = special.stdtrit(len(found.split.users) - 1, 1 - share)
    gains = {name: score - ranked["popular"] for name, score in ranked.items()}
    return [
        name for name, gain in gains.items() if gain.value > errors * gain.margin / Z_95 + 1e-12
    ]


def advised(found: "Comparison") -> str:
    """The best winner, or a baseline among them that the test cannot tell from it."""
    if not (clear := winners(found)):
        return "popular"
    level = [name for name in clear if _level(found, clear[0], name)]
    return next((name for name in level if found.contenders[name].is_baseline), clear[0])


def _level(found: "Comparison", first: str, second: str) -> bool:
    gap = found.scores[first][found.metric] - found.scores[second][found.metric]
    return abs(gap.value) <= gap.margin


def paragraphs(found: "Comparison") -> list[str]:
    name = advised(found)
    preset = found.contenders[name].preset
    first = f"Start with `{name}`." + (f" It {preset.about}." if preset else "")
    reasons = _no_winner(found) if name == "popular" else _winner(found, name)
    text = [first, " ".join(reasons)]
    if found.buy_it_again is not None:
        text.append(
            f"This test is of new items only, but {found.split.repeats:.0%} of the hidden rows "
            "repeat an item that the user had. On all hidden rows, “buy it again” (each user's own "
            f"most frequent items) scores {found.buy_it_again}, and `{name}`, which lists only "
            f"new items, {found.with_repeats[name]}."
        )
    return [*text, "To train it on all your rows:"]


def _no_winner(found: "Comparison") -> list[str]:
    others = [name for name in found.ranked if name != "popular"]
    if not others:
        return ["No other model was tested."]
    text = [f"No model clearly beats it among those tested: {_names(others)}."]
    if untested := _untested_baselines(found):
        return [*text, f"That says nothing of {_names(untested)}."]
    users = len(found.split.users)
    return [*text, f"Either taste matters little here, or {users:,} users are too few to show it."]


def _winner(found: "Comparison", name: str) -> list[str]:
    ranked = found.ranked
    best, gain = next(iter(ranked)), ranked[name] - ranked["popular"]
    allowing = f", also allowing for having tried {len(ranked) - 1} models" * (len(ranked) > 2)
    text = [
        f"Its {found.heading()} is {ranked[name].value:.3f}, which is {gain} above `popular`: "
        f"a clear gain{allowing}."
    ]
    if best != name:
        simpler = best in winners(found)
        why = (
            f"`{name}` is a simple baseline" if simpler else "its gain over `popular` is not clear"
        )
        text.append(f"`{best}` scores {ranked[best] - ranked[name]} more, but {why}.")
    rivals = [other for other in ranked if other not in (name, "popular")]
    if level := [other for other in rivals if _level(found, name, other)]:
        text.append(f"The test cannot tell `{name}` from {_names(level)}.")
    elif rivals and best == name:
        text.append(f"It leads the next, `{rivals[0]}`, by {ranked[name] - ranked[rivals[0]]}.")
    if untested := _untested_baselines(found):
        text.append(f"Not tested: {_names(untested)}.")
    return text


def _untested_baselines(found: "Comparison") -> list[str]:
    tested = {found.contenders[name].named for name in found.scores}
    return [name for name, preset in MODELS.items() if preset.is_baseline and name not in tested]


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def command(found: "Comparison") -> str:
    """A shell command if the data came from files, and else Python."""
    entered = found.contenders[advised(found)]
    settings, options = entered.settings(entered.choice), dict(found.data.options)
    source = options.pop("source")
    if entered.named is None:
        return f"recbook.train({_argument('data', source)}, {entered.chosen!r}{_keywords(options)})"
    options |= {"seed": found.seed} if found.seed else {}
    if found.device != "cpu" and hasattr(entered.chosen, "device"):
        options["device"] = found.device
    if not all(isinstance(file, str | Path) for file in (source, options.get("items", ""))):
        keywords = _keywords(({"settings": settings} if settings else {}) | options)
        return f"recbook.train({_argument('data', source)}, {entered.named!r}{keywords})"
    words = ["recbook", "train", "./" * str(source).startswith("-") + str(source)]
    for name, value in {**options, "model": entered.named}.items():
        words += _option(name, value)
    for name, value in settings.items():
        words += ["--set", f"{name}={shown(value)}"]
    return shlex.join([*words, "-o", "model.recbook"])


def shown(value: object) -> str:
    """A setting as `--set` takes it."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _option(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if name == "exclude":
        return [word for item in value for word in _with_value(flag, str(item))]
    if isinstance(value, Mapping):
        value = [f"{role}={heading}" for role, heading in value.items()]
    return _with_value(flag, ",".join(value) if isinstance(value, list | tuple) else shown(value))


def _with_value(flag: str, value: str) -> list[str]:
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def _keywords(options: Mapping[str, object]) -> str:
    return "".join(f", {name}={_argument(name, value)}" for name, value in options.items())


def _argument(name: str, value: object) -> str:
    """A table cannot be written out, so a variable's name stands for it."""
    if isinstance(value, Path):
        return repr(str(value))
    return repr(value) if isinstance(value, str | int | float | list | tuple | dict) else name
