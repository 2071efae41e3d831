"""Reports as Markdown tables, which read well in a terminal and paste into a paper's notes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rejoinder.evaluation.comparison import Report
from rejoinder.evaluation.significance import ALPHA

# The scores of each layer, by their heading.
_POLARITY = {
    "macro-F1": "polarity_f1",
    "accuracy": "polarity_accuracy",
    "precision": "polarity_precision",
    "recall": "polarity_recall",
    "binary": "polarity_binary",
    "N/A": "polarity_na",
    "ECE": "polarity_ece",
}
_UNITS = {"claim F1": "claim_f1", "premise F1": "premise_f1", "none F1": "none_f1", "span F1": "span_f1"}
_LINKS = {"intra F1": "intra_f1", "inter F1": "inter_f1", "graph F1": "graph_f1"}
_LINK_LABELS = {"link polarity F1": "link_polarity_f1", "kind accuracy": "kind_accuracy"}
_SIDES = {"stance F1": "stance_f1", "flips": "stance_flips", "share error": "share_error"}
_THEMES = {"theme F1": "theme_f1", "theme recall": "theme_recall"}
_PARENTS = {"parent accuracy": "parent_accuracy"}
_LAYERS = {
    "polarity": _POLARITY,
    "units": _UNITS,
    "links": _LINKS | _LINK_LABELS,
    "sides": _SIDES,
    "themes": _THEMES,
    "parents": _PARENTS,
}
_WITH_INTERVAL = {
    "stance_f1",
    "share_error",
    "theme_f1",
    "parent_accuracy",
    "polarity_f1",
    "polarity_accuracy",
    *_UNITS.values(),
    *_LINKS.values(),
}
_SCOPES = {"all": "all labels", "support_attack": "support or attack"}
_AGREEMENT = {"same": "same label, %", "cohen_kappa": "Cohen's kappa", "krippendorff_alpha": "Krippendorff's alpha"}
_UNPRINTABLE = re.compile(r"[|\x00-\x1f\x7f-\x9f]")


def comparison_tables(report: Report) -> str:
    sections = list(report["sources"].items())
    coders = report.get("agreement")
    if len(sections) > 1:
        sections.append(("Most coders' label" if coders else "Pooled", report["pooled"]))
    blocks = [block for name, section in sections for block in _section(name, section)]
    if coders and coders["ties"]:
        blocks.append(f"That leaves out {coders['ties']:,} on which the coders tie, so it is likely to be too high.")
    if coders:
        blocks += "Agreement between the coders", agreement_table(coders)
    blocks += _coverage(report["pooled"]["systems"])
    return "\n\n".join([*blocks, "Scores are in percent. Brackets hold 95% intervals, from resampling whole groups."])


def agreement_table(report: Report) -> str:
    rows = [
        [heading, report[scope]["replies"]]
        + [_bracketed(report[scope][name], report[scope]["intervals"].get(name)) for name in _AGREEMENT]
        for scope, heading in _SCOPES.items()
    ]
    return _table(["", "replies", *_AGREEMENT.values()], rows)


def _section(name: str, section: Report) -> Iterator[str]:
    sizes = ", ".join(
        f"{kind} {section[kind]:,}" for kind in ("replies", "units", "threads", "groups") if section[kind]
    )
    yield f"{_cell(name)} ({sizes})"
    systems = section["systems"]
    costs = _costs(systems)
    for layer, headings in _LAYERS.items():
        columns = {
            heading: [_score(result, layer, score) for result in systems.values()]
            for heading, score in headings.items()
            if any(score in result["scores"] for result in systems.values())
        }
        if any(cell != "given" for column in columns.values() for cell in column):
            yield _table([layer, *columns, *costs], list(zip(systems, *columns.values(), *costs.values(), strict=True)))
            costs = {}
    if section["mcnemar"]:
        rows = [
            [f"{test['first']} : {test['second']}", *(_test(test[scope]) for scope in _SCOPES)]
            for test in section["mcnemar"]
        ]
        yield _table([f"McNemar: only one right (* p < {ALPHA})", *_SCOPES.values()], rows)


def _score(result: Report, layer: str, score: str) -> str:
    if result["mined"] and layer in result["mined"]["settings"].get("keep", ()):
        return "given"
    interval = result["intervals"].get(score) if score in _WITH_INTERVAL else None
    return _bracketed(result["scores"][score], interval)


def _bracketed(value: float | None, interval: Sequence[float] | None) -> str:
    return _cell(value) + (f" [{interval[0]}, {interval[1]}]" if interval else "")


def _costs(systems: Mapping[str, Report]) -> dict[str, list[Any]]:
    columns = {
        "seconds": [
            f"{result['seconds']} (cached)" if result["cached_tokens"] else result["seconds"]
            for result in systems.values()
        ],
        "tokens": [result["tokens"] for result in systems.values()],
    }
    return {heading: column for heading, column in columns.items() if any(cell is not None for cell in column)}


def _test(test: Report) -> str:
    star = " *" if test["significant"] else ""
    return f"{test['only_first_right']} : {test['only_second_right']}, p = {test['p']:.2g}{star}"


def _coverage(systems: Mapping[str, Report]) -> Iterator[str]:
    rows = [
        [name, f"{point['min_score']:.2f}", point["coverage"], point["accuracy"]]
        for name, result in systems.items()
        if len(result["coverage"]) > 1
        for point in result["coverage"]
    ]
    if rows:
        yield _table(["surest answers", "score from", "coverage", "accuracy"], rows)


def _table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    cells = [[_cell(value) for value in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    padded = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def _cell(value: Any) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else _UNPRINTABLE.sub("?", str(value))
