"""Scores for what is said of a whole thread: sides, themes, and who answers whom."""

from collections import Counter

from rejoinder.evaluation.tally import Figures, Tally
from rejoinder.evaluation.truth import true_parents, true_sides, true_themes
from rejoinder.thread import Thread
from rejoinder.thread.statements import CAMPS, POSITIONS, Statement

# The share of fewer people than this says too little to be scored.
LEAST_SIDED = 10
SCORED_THEMES = 8
RECALLED_THEMES = 5


def count_discussion(tally: Tally, gold: Thread, mined: Thread) -> None:
    guesses = {statement.text: statement for statement in mined.insight.statements} if mined.insight else {}
    for truth in true_sides(gold):
        _count_sides(tally, gold, truth, guesses.get(truth.text, Statement(text=truth.text)))
    _count_themes(tally, gold, mined)
    parents = {post.id: post.parent for post in mined.posts}
    for post, parent in true_parents(gold).items():
        tally.average("parent", parents[post] == parent)


def discussion_figures(tally: Tally) -> Figures:
    figures = {}
    if any(tally["stance true", side] for side in POSITIONS):
        figures["stance_f1"] = tally.f1("stance", *POSITIONS)
        figures["stance_flips"] = tally.mean("flip") if tally.count("flip") else 100
    means = {"share_error": "share", "theme_f1": "theme fit", "theme_recall": "theme", "parent_accuracy": "parent"}
    return figures | {score: tally.mean(name) for score, name in means.items() if tally.count(name)}


def people_on_sides(thread: Thread, statement: Statement) -> tuple[int, int]:
    """How many are for and against, by the lists alone. A person is on the side of most of their posts."""
    author = {post.id: post.author or post.id for post in thread.posts}
    lean = Counter(author.get(post) for post in statement.for_)
    lean.subtract(author.get(post) for post in statement.against)
    lean.pop(None, None)
    return sum(lead > 0 for lead in lean.values()), sum(lead < 0 for lead in lean.values())


def _count_sides(tally: Tally, gold: Thread, truth: Statement, guess: Statement) -> None:
    said = guess.sides
    for post, side in truth.sides.items():
        tally.classify("stance", side, said.get(post, "neither"))
        if side in CAMPS and said.get(post) in CAMPS:
            tally.average("flip", side != said[post])
    (pro, con), (found_pro, found_con) = people_on_sides(gold, truth), people_on_sides(gold, guess)
    if pro + con >= LEAST_SIDED:
        found = found_pro / (found_pro + found_con) if found_pro + found_con else 0.5
        tally.average("share", abs(pro / (pro + con) - found))


def _count_themes(tally: Tally, gold: Thread, mined: Thread) -> None:
    if not (wanted := [set(theme.posts) for theme in true_themes(gold)]):
        return
    themes = mined.insight.themes[:SCORED_THEMES] if mined.insight else []
    fits = [
        (2 * len(posts & found) / (len(posts) + len(found)), true, guessed)
        for true, posts in enumerate(wanted)
        for guessed, found in enumerate(set(theme.posts) for theme in themes)
    ]
    paired: dict[int, tuple[int, float]] = {}
    for fit, true, guessed in sorted(fits, reverse=True):
        if true not in paired and all(guessed != taken for taken, _ in paired.values()):
            paired[true] = guessed, fit
    tally.average(
        "theme fit", sum(fit * len(wanted[true]) for true, (_, fit) in paired.items()) / sum(map(len, wanted))
    )
    quoted = {theme.quote.post for theme in themes if theme.quote}
    for posts in wanted[:RECALLED_THEMES]:
        tally.average("theme", bool(posts & quoted))
