"""One genre for each Last.fm artist, from the listeners' tags.

The tags are the listeners'; this list of words is ours, and model-labelled.
"""

import pandas as pd

# A tag counts for the first genre with one of its words, so "folk metal" is metal.
WORDS = {
    "Metal": "metal metalcore deathcore grindcore",
    "Punk": "punk hardcore emo screamo",
    "Hip hop": "hip rap",
    "Soul": "soul rnb r&b funk",
    "Jazz and blues": "jazz blues",
    "Country and folk": "country folk americana bluegrass",
    "Classical": "classical opera baroque",
    "Reggae": "reggae ska dub",
    "Latin": "latin mpb samba salsa bossa",
    "Electronic": "electronic electronica electro techno house trance dance ambient industrial",
    "Rock": "rock grunge alternative indie",
    "Pop": "pop",
}


def genre_of_tag(tag: str) -> str | None:
    words = set(tag.lower().replace("-", " ").split())
    return next((genre for genre, own in WORDS.items() if words & set(own.split())), None)


def genres_by_vote(artists: pd.Series, tags: pd.Series) -> pd.Series:
    """The genre that most of an artist's tags count for. A tie, or no such tag, gives none."""
    votes = pd.crosstab(artists, tags.map({tag: genre_of_tag(tag) for tag in tags.unique()}))
    clear = votes.eq(votes.max(axis=1), axis=0).sum(axis=1) == 1
    return votes[clear].idxmax(axis=1)
