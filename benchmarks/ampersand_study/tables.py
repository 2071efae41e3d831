"""The second step: the tables, in Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from ampersand_study.features import role_classifier
from ampersand_study.record import VIEWS, Record, predict_units, read_splits, with_units
from ampersand_study.systems import Outcome, Systems, is_linked
from rejoinder.evaluation import blind, intervals, score
from rejoinder.miner import Miner
from rejoinder.mining.reference.ampersand.pairs import TOP_TARGETS, Pair, Rule, Scope
from rejoinder.thread import Thread, Tree
from rejoinder.training.reference.ampersand.examples import distinct_posts
from rejoinder.training.reference.ampersand.tuning import FULL_SYSTEM, WINDOWS

_VIEW_TITLES = ("Given roles", "Predicted roles", "Raw text")
_ROLES = ("claim_f1", "premise_f1", "none_f1")

LinkRow = tuple[str, Outcome | None, str]
"""A name, how the system did, and the paper's F1 with given (predicted) roles."""


def tables(data: Path, scores: Path, model: Path | None, resamples: int) -> Iterator[str]:
    study = _Study(data, Record.load(scores), model, resamples)
    yield from (study.roles(), study.within(), study.between(), study.windows(), study.whole(), study.parts())


class _Study:
    def __init__(self, data: Path, record: Record, model: Path | None, resamples: int) -> None:
        self.record = record
        self.resamples = resamples
        self.splits = read_splits(data)
        self.systems = Systems(record, self.splits)
        self.default = Outcome({})
        for view, keep in (("given", ["units"]), ("raw", [])):
            miner = Miner(model, keep=keep, layers=["polarity", "links"])
            self.default.mined[view] = list(miner.pipe(blind(thread, keep) for thread in self.splits.test))
        self.default_name = f"{miner.model.name} {miner.model.hash}"

    def roles(self) -> str:
        test = self.splits.test
        units = self.record.units | {"features": predict_units(test, role_classifier(self.splits.train))}
        systems = (
            ("XGBoost on features", "features", ""),
            ("BERT", "plain", "62.0 / 72.2 / 71.3"),
            ("IMHO+context BERT", "imho", "67.1 / 72.5 / 75.7"),
        )
        rows = [
            [name, spans, *self._cells(with_units(test, units[system][view]), _ROLES), paper if view != "raw" else ""]
            for view, spans in (("predicted", "given"), ("raw", "sentences"))
            for name, system, paper in systems
            if system in units
        ]
        rows.append(["Default model", "its own", *self._cells(self.default.mined["raw"], _ROLES), ""])
        return _table("Table 2: roles", ["System", "Spans", "Claim", "Premise", "None", "Published"], rows)

    def within(self) -> str:
        run = self.systems.run
        rows: list[LinkRow] = [
            ("All relations", run("intra", "all"), ""),
            ("XGBoost on features", run("intra", "features"), ""),
            ("RST alone", run("intra", "rst"), ""),
            ("BERT", run("intra", "plain"), "20.3 (18.5)"),
            ("IMHO+context BERT", run("intra", "imho"), ""),
            ("+ RST: the full system", run("intra", "imho", discourse=True), "27.2 (25.4)"),
            ("+ source/target constraint", run("intra", "imho", discourse=True, constrained=True), ""),
            ("Nearest-claim rule", self.systems.nearest_claim(), ""),
            ("Default model", self.default, ""),
        ]
        return self._links("Table 3: links within a post", "intra", rows)

    def between(self) -> str:
        def run(system: str, *filters: Rule, discourse: bool = False, constrained: bool = True) -> Outcome | None:
            return self.systems.run("inter", system, filters or [Rule()], discourse=discourse, constrained=constrained)

        top = Rule(top=TOP_TARGETS)
        rows: list[LinkRow] = [
            ("All relations", run("all"), ""),
            ("XGBoost on features", run("features"), ""),
            ("RST alone", run("rst"), ""),
            ("Summariser alone", run("all", top), ""),
            ("BERT", run("plain"), "15.8 (14.1)"),
            ("QR BERT", run("qr"), ""),
            ("+ RST", run("qr", discourse=True), ""),
            ("+ summariser: the full system", run("qr", top, discourse=True), "30.5 (28.3)"),
            ("Full system without the source/target constraint", run("qr", top, discourse=True, constrained=False), ""),
            ("Full system on the parent only (ours)", run("qr", Rule(top=top.top, window=1), discourse=True), ""),
            ("Default model", self.default, ""),
        ]
        return self._links("Table 4: links between posts", "inter", rows)

    def windows(self) -> str:
        rows: list[LinkRow] = []
        for name, system, full in (("Full system", "imho", True), ("All relations", "all", False)):
            for window in WINDOWS:
                outcome = self.systems.run("intra", system, [Rule(window=window)], discourse=full)
                rows.append((f"{name}, 0 to +{window}", outcome, "44.1 (40.3)" if full and window == 1 else ""))
        return self._links("Table 5: links within a post, with the window clipped", "intra", rows)

    def whole(self) -> str:
        """The pipeline as `rejoinder train` sets it up, against the default model."""
        names = ("span_f1", "intra_f1", "inter_f1", "graph_f1")
        within, between = (
            self.systems.run(scope, system, FULL_SYSTEM[scope], discourse=True, constrained=True)
            for scope, system in zip(FULL_SYSTEM, ("imho", "qr"), strict=True)
        )
        rows, chosen = [], ""
        for view, title in (("given", "given"), ("raw", "found")):
            if within and between:
                both = zip(within.mined[view], between.mined[view], strict=True)
                mined = [one.model_copy(update={"links": one.links + other.links}) for one, other in both]
                rows.append(["AMPERSAND", title, *self._cells(mined, names)])
                chosen = f"\n\nDev chose, within posts: {_settings(within)}. Between posts: {_settings(between)}."
            rows.append(["Default model", title, *self._cells(self.default.mined[view], names)])
        return _table("The whole pipeline", ["System", "Units", "Spans", "Within", "Between", "Graph"], rows) + chosen

    def parts(self) -> str:
        about = self.record.about
        rows = [["Distant data", ", ".join(f"{count:,} {kind}" for kind, count in about["distant"].items()), ""]]
        if found := about.get("discourse"):
            beside = f"{found['held_out']:,} held-out relations; always the commonest: {found['majority']}"
            rows.append(["RST relation accuracy", f"{found['accuracy']} ({beside})", ""])
        if "inter/rank" in self.systems.columns:
            rows.append([f"Target recall of the top {TOP_TARGETS}", self._target_recall(), "62.7"])
        seconds = sum(about["seconds"].values())
        rows.append(["Training and scoring", f"{seconds:.0f} s on {about['device']}", ""])
        rows.append(["Encoder", f"{about['parameters'] / 1e6:.1f} M parameters", ""])
        rows.append(["Compared with", self.default_name, ""])
        return _table("The parts", ["Measure", "Ours", "Published"], rows)

    def _target_recall(self) -> str:
        gold = {(tree.thread.id, post.id): tree for tree, post in distinct_posts(self.splits.test)}
        ranked = zip(self.systems.pairs["inter"]["given"], self.systems.columns["inter/rank"]["given"], strict=True)
        links: list[tuple[Tree, Pair, float]] = [
            (tree, pair, rank)
            for (tree, pair), rank in ranked
            if (truth := gold.get((tree.thread.id, pair.source.post))) and is_linked(truth, pair)
        ]
        alone = fmean(rank < TOP_TARGETS for _, _, rank in links)
        chance = fmean(min(TOP_TARGETS / len(tree.units_in[pair.target.post]), 1) for tree, pair, _ in links)
        used = fmean(Rule(top=TOP_TARGETS).admits(pair, int(rank)) for _, pair, rank in links)
        beside = f"by chance {100 * chance:.1f}; with the main claim added {100 * used:.1f}"
        return f"{100 * alone:.1f} of {len(links)} links ({beside})"

    def _links(self, title: str, scope: Scope, systems: Iterable[LinkRow]) -> str:
        rows = []
        for name, outcome, paper in systems:
            if outcome is None:
                rows.append([name, *["not run"] * len(VIEWS), paper, ""])
                continue
            mined = outcome.mined
            cells = [self._cells(mined[view], [f"{scope}_f1"])[0] if view in mined else "" for view in VIEWS]
            rows.append([name, *cells, paper, _dev(outcome)])
        return _table(title, ["System", *_VIEW_TITLES, "Published, given (predicted)", "Dev"], rows)

    def _cells(self, mined: Sequence[Thread], names: Iterable[str]) -> list[str]:
        figures, bounds = score(self.splits.test, mined), intervals(self.splits.test, mined, resamples=self.resamples)
        return ["{:.1f} [{:.1f}, {:.1f}]".format(figures[name], *bounds[name]) for name in names]


def _dev(outcome: Outcome) -> str:
    """The F1 on dev, and the choices made there that the row's name does not show."""
    if outcome.rule is None:
        return ""
    choices = {", longer": outcome.longer, ", RST on": outcome.rule.discourse_threshold is not None}
    return f"{outcome.dev_f1:.1f}" + "".join(name for name, made in choices.items() if made)


def _settings(outcome: Outcome) -> str:
    rule = asdict(outcome.rule or Rule())
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in rule.items() if value is not None) + (
        ", longer training" * outcome.longer
    )


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
    return "\n".join([f"### {title}", "", *lines])
