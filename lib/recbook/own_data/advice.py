"""Which model to start with, in words, and the command that trains it."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from recbook.evaluation.latest_fifth import ticks_a_second
from recbook.own_data.presets import MODELS
from recbook.own_data.standings import Standings


def paragraphs(found: Standings) -> list[str]:
    name = found.advised
    preset = found.contenders[name].preset
    first = f"Start with `{name}`. It {preset.about}." if preset else f"Start with `{name}`."
    reasons = _no_winner(found) if name == "popular" else _winner(found, name)
    text = [first, " ".join(reasons), what_was_tested(found)]
    text += [f"`{other}` was left out. {why}" for other, why in found.left_out.items()]
    if found.buy_it_again is not None:
        text.append(
            f"This test is of new items only, but {found.split.repeats:.0%} of the hidden rows "
            "repeat an item that the user had. On all hidden rows, “buy it again” (each user's own "
            f"most frequent items) scores {found.buy_it_again}, and `{name}`, which lists only "
            f"new items, {found.with_repeats[name]}."
        )
    return [*text, "To train it on all your rows:"]


def what_was_tested(found: Standings) -> str:
    times = found.split.train.times
    if times is None:
        return "With no times in the data, the test was to find a random part of each user's items."
    if found.same_sitting:
        return "The test was of what users did next, also in the same sitting."
    if not found.protocol.pause:
        return (
            "Too few users came back after a pause, so the test was of what they did next, also "
            "in the same sitting. Lists for a later visit may do worse."
        )
    if ticks_a_second(times) is None:
        return "The test was of what users did at later times, which do not show where they paused."
    return (
        "The test was of lists for users who come back after a pause of an hour or more. "
        "For the next item of a sitting, add --same-sitting."
    )


def _no_winner(found: Standings) -> list[str]:
    others = [name for name in found.ranked if name != "popular"]
    if not others:
        return ["No other model was tested."]
    text = [f"No model clearly beats it among those tested: {_names(others)}."]
    ranked = found.ranked
    if ahead := [name for name in others if (ranked[name] - ranked["popular"]).low > 0]:
        text.append(
            f"Tested alone, {_names(ahead)} would count as ahead. But of {len(others)} models one "
            "often leads by that much through luck, so each must lead by more than its ±."
        )
    if untested := _untested_baselines(found):
        return [*text, f"That says nothing of {_names(untested)}."]
    users = len(found.split.users)
    return [*text, f"Either taste matters little here, or {users:,} users are too few to show it."]


def _winner(found: Standings, name: str) -> list[str]:
    ranked = found.ranked
    best, gain = next(iter(ranked)), ranked[name] - ranked["popular"]
    tried = len(ranked) - 1
    allowing = f", also allowing for having tried {tried} models" if tried > 1 else ""
    text = [
        f"Its {found.heading()} is {ranked[name].value:.3f}, which is {gain} above `popular`: "
        f"a clear gain{allowing}."
    ]
    if best != name:
        simpler = best in found.winners()
        why = (
            f"`{name}` is a simple baseline" if simpler else "its gain over `popular` is not clear"
        )
        text.append(f"`{best}` scores {ranked[best] - ranked[name]} more, but {why}.")
    rivals = [other for other in ranked if other not in (name, "popular")]
    if level := [other for other in rivals if found.are_level(name, other)]:
        text.append(f"The test cannot tell `{name}` from {_names(level)}.")
    elif rivals and best == name:
        text.append(f"It leads the next, `{rivals[0]}`, by {ranked[name] - ranked[rivals[0]]}.")
    if untested := _untested_baselines(found):
        text.append(f"Not tested: {_names(untested)}.")
    return text


def _untested_baselines(found: Standings) -> list[str]:
    tested = {found.contenders[name].named for name in found.scores}
    return [name for name, preset in MODELS.items() if preset.is_baseline and name not in tested]


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def command(found: Standings) -> str:
    """A shell command if the data came from files, and else Python."""
    entered = found.contenders[found.advised]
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
    words = ["recbook", "train", f"./{source}" if str(source).startswith("-") else str(source)]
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
