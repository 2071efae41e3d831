import json

import pytest

import rejoinder
from rejoinder import Miner
from rejoinder.evaluation.truth import true_replies
from rejoinder.server.web.review import wilson
from rejoinder.training.gathering import gather
from tests.server.helpers import document, serving, structured

OTHER = {"support": "attack", "attack": "support", "neutral": "attack"}


@pytest.fixture
def keeping(miner):
    """An app whose units and links are the file's own, and so the same with any model."""
    with serving(Miner(miner.model, keep="links")) as app:
        yield app


def test_corrections_give_what_mining_afresh_gives_and_undo_restores(app, miner):
    id = app.ready(app.ask("POST", "/demo")["id"])["id"]
    before = app.thread(id)
    top = next(it.quote.post for it in before.insight.key_points if it.quote.post not in ("1", "2", "3", "6"))
    source, target = next(unit for unit in before.units if unit.post == "6"), before.units[0]
    made = [
        app.correct(id, "polarity", post="3", polarity=OTHER[before.posts[2].polarity]),
        app.correct(id, "link", source=source.id, target=target.id, polarity="support"),
        app.correct(id, "role", unit=source.id, role="premise"),
        app.correct(id, "branch", post=top, argumentative=False),
    ]
    after = app.thread(id)
    assert (after.posts[2].by, after.posts[2].scores) == ("person", None)
    assert [(unit.role, unit.by) for unit in after.units if unit.id == source.id] == [("premise", "person")]
    assert [(link.target, link.by) for link in after.links if link.source == source.id] == [(target.id, "person")]
    assert after.insight.key_points != before.insight.key_points
    afresh = miner.mine(after)
    # Themes hold steady after a correction, so they keep their names, and the size that they were grouped at.
    afresh.insight.themes_from = before.insight.themes_from
    names = {theme.id: theme.name for theme in before.insight.themes}
    for theme in afresh.insight.themes:
        theme.name = names[theme.id]
    assert after == afresh
    for correction in made:
        app.ask("DELETE", f"/threads/{id}/corrections/{correction}")
    assert app.thread(id) == before


def test_corrections_outlast_refetches_and_restarts(server, story):
    with server() as app:
        id = app.add(story.link)
        for post in (story.unfair, story.agreed):
            app.correct(id, "polarity", post=post, polarity="neutral")
    original = story.site.items[story.agreed].text
    story.site.items[story.agreed].text = "I have changed my mind. A ban would be a disaster."
    with server() as app:
        assert app.add(story.link) == id
        assert [app.post_of(id, post).by == "person" for post in (story.unfair, story.agreed)] == [True, False]
        assert [made["lapsed"] for made in app.ask("GET", f"/threads/{id}/corrections")] == [False, True]
        first = app.ask("GET", f"/threads/{id}/review")["questions"][0]
        assert (first["post"]["id"], first["before_edit"]) == (str(story.agreed), "neutral")
        story.site.items[story.agreed].text = original
        app.add(story.link)
        assert app.post_of(id, story.agreed).by == "person"


def test_the_export_is_truth_for_evaluate_and_train(app, cli, tmp_path):
    id = app.ready(app.upload(document(4)))["id"]
    app.upload(document(1, "untouched"))
    app.correct(id, "polarity", post="1", polarity=app.post_of(id, "1").polarity)
    app.correct(id, "polarity", post="2", polarity=OTHER[app.post_of(id, "2").polarity])
    path = tmp_path / "corrected.jsonl"
    path.write_bytes(app.get("/corrected").content)
    [thread] = gather([str(path)], [], [], out=tmp_path / "model").train[str(path)]
    assert [post.id for post in true_replies(thread)] == ["1", "2"]
    done = cli("evaluate", path, "--json")
    assert '"polarity_accuracy": 50.0' in json.dumps(json.loads(done.stdout))
    again = app.thread(app.upload(next(rejoinder.read(path)).to_dict()))
    assert [post.id for post in true_replies(again)] == ["1", "2"]


def test_a_link_takes_another_target(keeping):
    id = keeping.ready(keeping.upload(structured()))["id"]
    keeping.correct(id, "link", source="unfair", target="loud", polarity="attack", replaces="ban")
    assert [(link.source, link.target, link.by) for link in keeping.thread(id).links] == [("unfair", "loud", "person")]


def test_corrections_that_make_no_sense_are_refused(keeping):
    id = keeping.ready(keeping.upload(structured()))["id"]
    keeping.correct(id, "link", source="walk", target="unfair", polarity="support")
    keeping.ready(id)
    for words, edit in {
        "circle": {"kind": "link", "source": "unfair", "target": "walk", "polarity": "support"},
        "above it": {"kind": "link", "source": "unfair", "target": "sun", "polarity": "support"},
        "only the opening post": {"kind": "role", "unit": "walk", "role": "main_claim"},
        "answers nothing": {"kind": "polarity", "post": "1", "polarity": "attack"},
        "no post '9'": {"kind": "branch", "post": "9", "argumentative": False},
    }.items():
        response = keeping.post(f"/threads/{id}/corrections", json=edit)
        assert (response.status_code, words in response.text) == (400, True), response.text
    assert keeping.ready(id)["corrections"] == 1


def test_the_least_sure_come_first_and_leave_once_judged(app):
    id = app.ready(app.upload(document(6)))["id"]
    questions = app.ask("GET", f"/threads/{id}/review")["questions"]
    assert [it["confidence"] for it in questions] == sorted(
        max(post.scores.values()) for post in app.thread(id).posts[1:]
    )
    app.correct(id, "polarity", post=questions[0]["post"]["id"], polarity=questions[0]["polarity"])
    app.correct(id, "branch", post=questions[1]["post"]["id"], argumentative=False)
    queue = app.ask("GET", f"/threads/{id}/review")
    assert (queue["questions"], queue["left"], queue["accuracy"]["judged"]) == (questions[2:], 4, 0)


def test_the_sample_is_not_flattered_by_earlier_corrections(app):
    id = app.ready(app.upload(document(8)))["id"]
    order = app.ask("GET", f"/threads/{id}/review?order=random")["questions"]

    def judge(place, agree, sampled):
        said = order[place]["polarity"]
        app.correct(
            id, "polarity", post=order[place]["post"]["id"], polarity=said if agree else OTHER[said], sampled=sampled
        )
        accuracy = app.ask("GET", f"/threads/{id}/review")["accuracy"]
        return accuracy["agreed"], accuracy["judged"], accuracy["skipped"]

    judge(1, agree=False, sampled=False)
    assert judge(7, agree=False, sampled=False) == (0, 0, 0)
    assert judge(0, agree=True, sampled=True) == (1, 1, 0)
    assert judge(2, agree=True, sampled=True) == (2, 3, 0)
    assert judge(4, agree=True, sampled=True) == (3, 4, 1)
    app.ready(id)
    assert judge(4, agree=False, sampled=False) == (2, 4, 1)


@pytest.mark.parametrize(("agreed", "judged"), [(0, 1), (24, 30), (50, 50)])
def test_the_interval_is_wilsons(agreed, judged):
    from scipy.stats import binomtest

    assert wilson(agreed, judged) == pytest.approx(binomtest(agreed, judged).proportion_ci(method="wilson"))


def test_a_post_that_its_reader_left_out_is_no_persons_correction(app):
    source = document(2)
    source["posts"][1]["argumentative"] = False
    id = app.ready(app.upload(source))["id"]
    app.correct(id, "polarity", post="2", polarity="neutral")
    exported = app.thread(id).to_dict()
    assert "by" not in exported["posts"][1]
    assert app.ready(app.upload(exported))["corrections"] == 1
    # The first release wrote no checksum, and none of its readers left a post out.
    del exported["insight"]["basis"]
    assert app.ready(app.upload(exported))["corrections"] == 2
