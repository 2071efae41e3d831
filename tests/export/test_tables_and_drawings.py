import csv
import io
import json
import shutil
import subprocess
from xml.etree import ElementTree

import networkx
import pytest

from rejoinder.errors import InputError
from rejoinder.export import LEVELS, to_bytes
from rejoinder.export.graphs import drawing
from tests.export.samples import HOSTILE, chain, debate, hostile

graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
SVG = "{http://www.w3.org/2000/svg}"


def rows(threads, to="csv", level="post"):
    return list(csv.DictReader(io.StringIO(to_bytes(threads, to, level=level).decode("utf-8-sig"), newline="")))


def as_xml_holds(text):
    return text.translate(dict.fromkeys([0, 7, 27, 0xFFFF], "\ufffd"))


def test_the_table_of_posts():
    table = rows([debate(), debate()])
    assert len(table) == 14
    assert table[0]["votes"] == "-1"
    expected = {"thread": "town-1", "id": "2", "author": "Oluwaseun", "polarity": "attack", "p_attack": "0.75"}
    expected |= {"p_support": "", "p_against_root": "0.75", "depth": "1", "replies": "1", "by": "model"}
    assert table[1].items() >= expected.items()


def test_the_tables_of_units_and_links():
    unit = {"post": "2", "text": "A ban is unfair.", "role": "claim", "start": "9", "end": "25", "strength": "0.6"}
    assert rows(debate(), level="unit")[1].items() >= unit.items()
    link = {"source": "2:9-25", "kind": "rebuttal", "score": "0.8", "target_text": "Ban cars downtown"}
    assert rows(debate(), "links", "unit")[0].items() >= link.items()
    assert [row["polarity"] for row in rows(debate(), "links")] == [
        "attack",
        "attack",
        "support",
        "neutral",
        "attack",
        "",
    ]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("to", ["csv", "links"])
def test_no_cell_is_a_formula(to, level):
    formulas = ["=1+1", "+1", "-1+A1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\n=1", "\x00=1", "＝1", "'=1"]
    table = rows(hostile(formulas), to, level)
    assert not [cell for row in table for cell in row.values() if cell.lstrip(" \n\0").startswith(tuple("=+-@\t\r＝"))]
    assert table[-1]["text" if to == "csv" else "source_text"] == "''=1"


def test_cells_keep_their_text():
    assert [row["text"].removeprefix("'") for row in rows(hostile())] == HOSTILE


@pytest.mark.parametrize("level", LEVELS)
def test_graphml_loads_in_networkx(level):
    graph = networkx.read_graphml(io.BytesIO(to_bytes([hostile(), debate()], "graphml", level=level)))
    texts = [text for _, text in graph.nodes(data="text")]
    assert texts[: len(HOSTILE)] == list(map(as_xml_holds, HOSTILE))
    assert networkx.is_directed_acyclic_graph(graph)
    assert networkx.number_weakly_connected_components(graph) == 2
    edge = graph.edges[("2/3", "2/2") if level == "post" else ("2/3:0-35", "2/2:26-54")]
    assert (edge["polarity"], edge["score"]) == ("attack", 0.75 if level == "post" else 0.8)


@graphviz
def test_hostile_text_adds_nothing_to_a_dot_graph():
    done = subprocess.run(["dot", "-Tdot_json"], input=to_bytes(hostile(), "dot"), capture_output=True, check=True)
    graph = json.loads(done.stdout, strict=False)
    assert (len(graph["objects"]), len(graph["edges"]), done.stderr) == (len(HOSTILE), len(HOSTILE) - 1, b"")
    assert not any("URL" in node for node in graph["objects"])


@graphviz
def test_svg_shows_hostile_text_as_text():
    svg = ElementTree.fromstring(to_bytes(hostile(), "svg"))
    drawn = {"svg", "g", "a", "title", "text", "path", "polygon", "polyline"}
    assert {element.tag.removeprefix(SVG) for element in svg.iter()} <= drawn
    assert not [name for element in svg.iter() for name in element.attrib if "href" in name]
    shown = " ".join(element.text for element in svg.iter(f"{SVG}text"))
    tooltips = [element.get("{http://www.w3.org/1999/xlink}title") for element in svg.iter(f"{SVG}a")]
    for text in HOSTILE[:6]:
        assert text in shown
        assert text in tooltips


@graphviz
def test_a_pdf_has_no_date_to_make_runs_differ():
    pdf = to_bytes(debate(), "pdf")
    assert pdf.startswith(b"%PDF")
    assert b"CreationDate" not in pdf
    assert pdf == to_bytes(debate(), "pdf")


@graphviz
def test_too_large_a_drawing_is_refused():
    with pytest.raises(InputError, match=r"at most .* posts"):
        to_bytes(chain(drawing.MAX_NODES + 1), "svg")
