"""arguebuf, AIF and xAIF: written, opened in the real arguebuf package, and read back."""

import json

import arguebuf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder.errors import InputError
from rejoinder.export import LEVELS, to_bytes
from tests.export.samples import HOSTILE, chain, debate, hostile, read_back, threads

ROOT = "1850000000000000001"


def opened(thread, to="arguebuf", level="post"):
    load = arguebuf.load.xaif if to == "xaif" else arguebuf.load.dict
    return load(json.loads(to_bytes(thread, to, level=level)))


def saved(graph):
    return read_back(arguebuf.dump.dict(graph))


def replies(thread):
    return {post.id: (post.parent, post.polarity, post.by) for post in thread.posts}


def test_posts_make_polargs_graph():
    graph = opened(debate())
    assert graph.major_claim.plain_text == "Ban cars downtown"
    assert graph.major_claim.participant.username == "marta_k"
    assert graph.major_claim.metadata.created.isoformat() == "2026-03-01T10:00:00+00:00"
    found = {}
    for scheme in graph.scheme_nodes.values():
        (reply,), (parent,) = graph.incoming_nodes(scheme), graph.outgoing_nodes(scheme)
        found[reply.id] = parent.id, scheme.scheme
    attack, support = arguebuf.Attack.DEFAULT, arguebuf.Support.DEFAULT
    assert found == {
        "2": (ROOT, attack),
        "3": ("2", attack),
        "4": (ROOT, support),
        "5": (ROOT, None),
        "6": ("5", attack),
        "7": ("4", None),
    }


def test_units_point_into_their_posts():
    graph = opened(debate(), level="unit")
    assert graph.major_claim.userdata["role"] == "main_claim"
    assert (len(graph.atom_nodes), len(graph.scheme_nodes)) == (6, 5)
    for atom in graph.atom_nodes.values():
        assert atom.reference.resource.plain_text[atom.reference.offset :].startswith(atom.plain_text)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("to", ["arguebuf", "aif", "xaif"])
def test_hostile_text_loads_intact(to, level):
    graph = opened(hostile(), to, level)
    assert sorted(atom.plain_text for atom in graph.atom_nodes.values()) == sorted(HOSTILE)
    assert [scheme.scheme for scheme in graph.scheme_nodes.values()] == [arguebuf.Attack.DEFAULT] * (len(HOSTILE) - 1)


@pytest.mark.parametrize("level", LEVELS)
def test_documents_survive_a_trip_through_the_real_package(level):
    originals = [debate(), hostile(), debate()]
    assert [thread.to_json() for thread in saved(opened(originals, level=level))] == [t.to_json() for t in originals]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(threads(), min_size=1, max_size=3), st.sampled_from(LEVELS))
def test_any_documents_round_trip(originals, level):
    originals.append(debate())
    assert read_back(to_bytes(originals, "arguebuf", level=level)) == originals


@pytest.mark.parametrize("to", ["arguebuf", "aif", "xaif"])
def test_depth_is_no_limit(to):
    (thread,) = read_back(to_bytes(chain(5000), to))
    assert [post.polarity for post in thread.posts] == [None] + ["attack"] * 4999


def test_edits_to_a_graph_of_posts_come_back_as_a_persons():
    graph = opened(debate())
    graph.scheme_nodes[f"4,{ROOT}"].scheme = arguebuf.Attack.DEFAULT
    graph.atom_nodes["3"].text = "Trams would still run."
    graph.remove_node(graph.nodes["7"])
    added, scheme = arguebuf.AtomNode("Walking is healthy.", id="new"), arguebuf.SchemeNode(arguebuf.Support.DEFAULT)
    graph.add_edge(arguebuf.Edge(added, scheme))
    graph.add_edge(arguebuf.Edge(scheme, graph.nodes[ROOT]))
    (thread,) = saved(graph)
    assert replies(thread) == {
        ROOT: (None, None, None),
        "2": (ROOT, "attack", "model"),
        "3": ("2", "attack", "model"),
        "4": (ROOT, "attack", "person"),
        "5": (ROOT, "neutral", "model"),
        "6": ("5", "attack", "model"),
        "new": (ROOT, "support", "person"),
    }
    assert thread.posts[2].text == "Trams would still run."
    assert {unit.post for unit in thread.units} == {ROOT, "2", "6"}
    assert thread.insight is None


def test_a_branch_cut_loose_is_a_thread_of_its_own():
    graph = opened(debate())
    graph.remove_node(graph.nodes[f"2,{ROOT}"])
    rest, branch = saved(graph)
    assert (rest.id, len(rest.posts), branch.id) == ("town-1", 5, "town-1-2")
    assert replies(branch) == {"2": (None, None, None), "3": ("2", "attack", "model")}


def test_edits_to_a_graph_of_units_come_back_as_a_persons():
    graph = opened(debate(), level="unit")
    graph.scheme_nodes["2:26-54,2:9-25"].scheme = arguebuf.Attack.DEFAULT
    graph.remove_node(graph.nodes["6:0-19"])
    words = "The air would be cleaner."
    graph.add_node(arguebuf.AtomNode(words, arguebuf.Reference(graph.resources["4"], 5, words)))
    (thread,) = saved(graph)
    assert [(unit.id, unit.by) for unit in thread.units[4:]] == [("3:36-59", "model"), ("4:5-30", "person")]
    assert [link.by for link in thread.links] == ["model"] * 3 + ["person"]
    assert (thread.links[-1].source, thread.links[-1].polarity) == ("2:26-54", "attack")
    graph.add_node(arguebuf.AtomNode("Nobody said this.", id="free"))
    with pytest.raises(InputError, match="'free' is not a passage of any post"):
        saved(graph)


def test_aif_keeps_replies_authors_and_who_labelled():
    (thread,) = read_back(to_bytes(debate(), "aif"), "town.aif.json")
    assert thread.id.startswith("town-")
    assert replies(thread) == replies(debate())
    assert [(p.author, p.text, p.time) for p in thread.posts] == [(p.author, p.text, p.time) for p in debate().posts]


def test_xaif_holds_neutral_replies_in_its_dialogue():
    (thread,) = read_back(to_bytes(debate(), "xaif"))
    assert replies(thread) == replies(debate()) | {"5": (ROOT, None, None)}
    assert [post.author for post in thread.posts] == [post.author for post in debate().posts]


@pytest.mark.parametrize("level", LEVELS)
def test_xaif_places_every_node_and_escapes_its_transcript(level):
    xaif = json.loads(to_bytes([hostile(), debate()], "xaif", level=level))
    ids = [node["nodeID"] for node in xaif["AIF"]["nodes"]]
    assert len({(node["x"], node["y"]) for node in xaif["OVA"]["nodes"]}) == len(set(ids)) == len(ids)
    assert "<script" not in xaif["text"]
    assert xaif["text"].count("<span") == len(xaif["AIF"]["locutions"]) == len(HOSTILE) + 7


def nodeset(nodes, edges, **more):
    return {
        "nodes": [{"nodeID": id, "type": type, "text": text} for id, (type, text) in enumerate(nodes)],
        "edges": [{"edgeID": id, "fromID": source, "toID": target} for id, (source, target) in enumerate(edges)],
        **more,
    }


def test_linked_premises_undercuts_cycles_and_islands_lose_no_statement():
    nodes = [("I", "claim"), ("I", "one"), ("I", "two"), ("RA", ""), ("I", "undercut"), ("CA", "")]
    edges = [(1, 3), (2, 3), (3, 0), (4, 5), (5, 3)]
    nodes += [("I", "yes"), ("I", "no"), ("CA", ""), ("CA", "")]
    edges += [(6, 8), (8, 7), (7, 9), (9, 6)]
    tree, ring = read_back(nodeset(nodes, edges, locutions=None))
    assert {post.text: (post.parent, post.polarity) for post in tree.posts + ring.posts} == {
        "claim": (None, None),
        "one": ("0", "support"),
        "two": ("0", "support"),
        "undercut": ("1", "attack"),
        "yes": (None, None),
        "no": ("6", "attack"),
    }
    assert ring.posts[0].other_relations == [{"target": "7", "polarity": "attack"}]


def test_a_dialogue_gives_speakers_and_does_not_turn_an_argument_round():
    nodes = [("I", "it rains"), ("I", "stay in"), ("RA", ""), ("L", "Ann: It rains"), ("L", "Bob : So stay in")]
    nodes += [("YA", "Asserting"), ("YA", "Asserting"), ("TA", "")]
    edges = [(0, 2), (2, 1), (3, 5), (5, 0), (4, 6), (6, 1), (3, 7), (7, 4)]
    (thread,) = read_back({"AIF": nodeset(nodes, edges, participants=None), "text": {"txt": ""}})
    assert [(post.author, post.parent) for post in thread.posts] == [("Ann", "1"), ("Bob", None)]


def test_another_tools_arguebuf_has_its_major_claim_first():
    graph = arguebuf.Graph()
    graph.add_node(arguebuf.AtomNode("aside", id="a"))
    claim, scheme = arguebuf.AtomNode("claim", id="c"), arguebuf.SchemeNode(arguebuf.Support.EXPERT_OPINION)
    graph.add_edge(arguebuf.Edge(arguebuf.AtomNode("reason", id="r"), scheme))
    graph.add_edge(arguebuf.Edge(scheme, claim))
    graph.major_claim = claim
    main, aside = saved(graph)
    assert replies(main) == {"c": (None, None, None), "r": ("c", "support", None)}
    assert (aside.id[:8], aside.posts[0].text) == ("graph-2-", "aside")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (nodeset([("I", "a")], [(0, 9)]), "names node '9'"),
        (nodeset([("I", "a"), ("i", "b")], []), "has the type 'i'"),
        (nodeset([("RA", "")], []), "no statements"),
        ({"nodes": [{"nodeID": 1, "text": "a"}]}, "no 'type'"),
        ({"nodes": {"a": {"atom": {"text": ["a"]}}}}, "text is wrong"),
        ({"nodes": {"a": {"atom": {}}}, "userdata": {"rejoinder": {"version": 2}}}, "upgrade"),
        ({"nodes": {"a": {"atom": {}}}, "userdata": {"rejoinder": {"threads": ["{"]}}}, "is wrong"),
    ],
)
def test_a_broken_graph_names_its_fault(record, cause):
    with pytest.raises(InputError, match=cause):
        read_back(record)
