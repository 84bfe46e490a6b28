"""Keywords that nearly spell one of ours. Hosts pass on any keyword, so a slip would be ignored."""

import re
from difflib import get_close_matches
from functools import lru_cache

# One wrong letter makes a short name another one, such as spin1a for spin1z.
SHORTEST_WITH_TYPOS, LIKENESS = 8, 0.85


@lru_cache(maxsize=1024)
def near_miss(keyword: str, names: tuple[str, ...]) -> str | None:
    """The one of `names` that `keyword` spells but for case, punctuation or a letter or two."""
    letters, by_letters = _letters(keyword), {_letters(name): name for name in names}
    if letters.startswith("mlgw"):
        return "mlgw_model"
    if letters in by_letters:
        return by_letters[letters]
    # A longer keyword that holds a whole name, such as logdistance, is a parameter of its own.
    candidates = [
        each
        for each in by_letters
        if len(each) >= SHORTEST_WITH_TYPOS and (each not in letters or letters == f"{each}s")
    ]
    close = get_close_matches(letters, candidates, 1, LIKENESS)
    return by_letters[close[0]] if close else None


def misspelled(keyword: str, name: str) -> ValueError:
    """The error for a `keyword` that was given in place of `name`."""
    return ValueError(
        f"{keyword} is not a keyword of this model, and would be ignored: write {name}"
    )


def _letters(keyword: str) -> str:
    return re.sub("[^a-z0-9]", "", keyword.lower())
