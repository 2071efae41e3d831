import json
import random
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import DebertaV2Config, DebertaV2ForSequenceClassification, PreTrainedTokenizerFast

import rejoinder
from rejoinder.errors import InputError
from rejoinder.evaluation import blind, score
from rejoinder.mining.default import encoder
from rejoinder.mining.default.encoder import cpu_encoder
from rejoinder.mining.default.passes import Pass, lay_out, side_pass
from rejoinder.mining.default.unpack import unpack
from rejoinder.mining.loading import SHIPPED
from rejoinder.thread import Tree, parse
from rejoinder.training.default import curriculum, link_fitting, recipe
from rejoinder.training.default.graph import to_onnx
from rejoinder.training.default.pretrained import from_hub, pruned_tokenizer
from rejoinder.training.default.student import with_sides, without_sides
from rejoinder.training.default.teaching import train_network
from rejoinder.training.gathering import gather
from rejoinder.training.job import Job
from rejoinder.training.loop import Schedule

THINGS = ["cars", "trams", "bikes", "taxes", "parks", "schools"]
OPENERS = {"support": "Yes they are good.", "attack": "No they are bad.", "neutral": "Maybe they are new."}
SIDES = {"support": "for", "attack": "against", "neutral": "neither"}
OTHER_WORDS = "Yes No Maybe they are good bad new We need Because cost money Cheers all"
WORDS = [*THINGS, *OTHER_WORDS.split()]


def toy_thread(number):
    chance = random.Random(number)
    root, reason = f"We need {chance.choice(THINGS)}.", f"Because {chance.choice(THINGS)} cost money."
    polarity = chance.choice(list(OPENERS))
    claim = OPENERS[polarity]
    links = [{"source": "reason", "target": "claim", "polarity": "support", "kind": "support"}]
    if polarity != "neutral":
        kind = "agreement" if polarity == "support" else "rebuttal"
        links.append({"source": "claim", "target": "main", "polarity": polarity, "kind": kind})
    posts = [
        {"id": "1", "parent": None, "text": root},
        {"id": "2", "parent": "1", "text": f"{claim} {reason}\n\nCheers all all.", "polarity": polarity},
    ]
    units = [
        {"id": "main", "post": "1", "start": 0, "end": len(root), "role": "main_claim"},
        {"id": "claim", "post": "2", "start": 0, "end": len(claim), "role": "claim"},
        {"id": "reason", "post": "2", "start": len(claim) + 1, "end": len(f"{claim} {reason}"), "role": "premise"},
    ]
    statement = {"text": "they are good.", "opposite": "they are bad.", SIDES[polarity]: ["2"]}
    labels = {"units": units, "links": links, "insight": {"statements": [statement]}}
    return parse({"id": f"toy-{number}", "posts": posts, **labels})


def save_graphs(network, folder, dithered=False):
    (folder / "model.json").write_text(json.dumps({"joint": network.joint}))
    for name, graph in to_onnx(network, dithered).items():
        onnx.save(graph, folder / name)


@pytest.fixture(scope="module")
def tiny_base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    pieces = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", ".", "▁", *(f"▁{word}" for word in WORDS)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "pooler_hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = DebertaV2Config(
        **sizes,
        vocab_size=len(pieces),
        num_hidden_layers=4,
        initializer_range=0.2,
        relative_attention=True,
        position_buckets=256,
        position_biased_input=False,
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        pos_att_type=["p2c", "c2p"],
        id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
        label2id={"contradiction": 0, "entailment": 1, "neutral": 2},
    )
    DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def built(tiny_base, tmp_path_factory):
    threads = [toy_thread(number) for number in range(300, 600)]
    out = tmp_path_factory.mktemp("model")
    job = Job(out, {"toy": threads[:30]}, {"dev": threads[30:45]}, {"more": threads[45:]}, tiny_base, tiny_base)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recipe, "TEACHER", Schedule(60, 5e-3, 512))
        patch.setattr(recipe, "STUDENT", Schedule(30, 2.5e-3, 512))
        patch.setattr(recipe, "INNER", 48)
        patch.setattr(link_fitting, "STEPS", 60)
        recipe.train(job)
        yield job


def test_the_network_starts_out_computing_what_the_base_model_does(tiny_base):
    network = from_hub(tiny_base, pruned_tokenizer(tiny_base, []), rows=64).eval()
    ids = torch.tensor([[1, 9, 7, 4, 2, 12, 15, 16, 17, 4, 2]])
    expected = DebertaV2ForSequenceClassification.from_pretrained(tiny_base).eval()(ids).logits[:, [1, 0, 2]]
    assert torch.allclose(network(ids, torch.zeros_like(ids))[0], expected, atol=0.01)


def test_a_stack_for_sides_leaves_replies_as_they_were_and_comes_off_again(tiny_base, tmp_path):
    plain = from_hub(tiny_base, pruned_tokenizer(tiny_base, []), rows=64).eval()
    ids, marks = torch.tensor([[[1, 9, 7, 4, 2, 12, 15, 16, 17, 4, 2]], [[8, 1, 0, 0, 0, 5, 4, 4, 4, 4, 4]]]).int()
    save_graphs(with_sides(plain), tmp_path)
    by_graph = cpu_encoder(tmp_path.joinpath, joint=True).reply(
        None, Pass(ids[0].numpy(), marks[0].numpy(), None, None)
    )
    by_network = without_sides(unpack(tmp_path)).eval()(ids, marks)
    for expected, first, second in zip(plain(ids, marks), by_graph, by_network, strict=True):
        assert first == pytest.approx(expected[0].detach().numpy(), abs=0.25)
        assert second.detach().numpy() == pytest.approx(expected.detach().numpy(), abs=0.25)


def test_fine_tuning_on_sides_changes_no_other_layer(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "FINE_TUNING", Schedule(1, 1e-3, 256))
    threads = [toy_thread(number) for number in range(4)]
    recipe.train(Job(tmp_path, {"sides": [blind(it).model_copy(update={"insight": it.insight}) for it in threads]}))
    before, after = unpack(SHIPPED).state_dict(), unpack(tmp_path).state_dict()
    changed = {name.split(".")[0] for name in before if not torch.allclose(before[name], after[name], atol=1e-5)}
    assert changed == {"side"}


def test_a_distilled_model_learns_every_layer(built):
    gold = [toy_thread(number) for number in range(100, 130)]
    figures = score(gold, rejoinder.Miner(built.out).pipe(map(blind, gold)))
    assert min(figures[name] for name in ("polarity_f1", "span_f1", "claim_f1", "premise_f1", "graph_f1")) > 90, figures


def test_it_learns_sides_and_that_the_opposite_statement_swaps_them(built):
    model = rejoinder.Miner(built.out).model
    for tree in (Tree(toy_thread(number)) for number in range(100, 110)):
        reply = tree.posts["2"]
        side = list(SIDES).index(reply.polarity)
        assert np.argmax(model.side(tree, reply, "they are good.")) == side
        assert np.argmax(model.side(tree, reply, "they are bad.")) == [1, 0, 2][side]


def test_the_graphs_compute_what_the_network_does(built):
    model, network, tree = rejoinder.Miner(built.out).model, unpack(built.out), Tree(toy_thread(1))
    for post in tree.walk():
        layout, asked = lay_out(model.lexer, tree, post), side_pass(model.lexer, post, "they are good.")
        (one,) = layout.passes
        logits, columns = network(torch.tensor(one.ids)[None], torch.tensor(one.marks)[None])
        side, _ = network(torch.tensor(asked.ids)[None], torch.tensor(asked.marks)[None], asks_side=True)
        got_logits, got_columns = model.encoder.reply(layout, one)
        assert got_logits == pytest.approx(logits[0].detach().numpy(), abs=0.3)
        assert got_columns[:-1] == pytest.approx(columns[0, :-1].detach().numpy(), abs=0.4)
        assert model.encoder.side(asked) == pytest.approx(side[0].detach().numpy(), abs=0.3)


def watched(built):
    """A miner with an empty store, that store, and the texts that its lower layers go on to read."""
    miner, read = rejoinder.Miner(built.out), []
    store = miner.model.encoder.store
    lower = store.graph
    store.graph = lambda ids, marks: read.append(ids.tobytes()) or lower(ids=ids, marks=marks)
    return miner, store, read


def wide_thread():
    texts = [f"{opener} Because {thing} cost money." for opener in OPENERS.values() for thing in THINGS]
    replies = [{"id": text, "parent": "root", "text": text} for text in texts]
    return parse({"id": "wide", "posts": [{"id": "root", "parent": None, "text": "We need parks."}, *replies]})


def test_a_split_model_reads_each_text_once_for_all_replies_and_statements(built):
    miner, _, read = watched(built)
    miner.mine(wide_thread(), statements=["they are good.", "they are bad."])
    # The root's parent is the empty text.
    assert len(read) == len(set(read)) == len(wide_thread().posts) + 3


def test_its_store_is_bounded_and_what_that_drops_changes_no_label(built, monkeypatch):
    expected = rejoinder.Miner(built.out).mine(wide_thread())
    monkeypatch.setattr(encoder, "STORED_TOKENS", 12)
    miner, store, read = watched(built)
    assert miner.mine(wide_thread()) == expected
    assert len(read) > len(set(read))
    assert sum(len(entry.states) for entry in store.entries.values()) <= 12


def test_a_kept_adapter_gives_the_same_lessons_without_training(built, tmp_path):
    again = replace(built, out=tmp_path, adapter=built.out / recipe.ADAPTER)
    recipe._taught(again, curriculum.Curriculum(again, rejoinder.Miner(built.out).model.lexer.tokenizer))
    assert [path.name for path in again.checkpoints.iterdir()] == [again.checkpoint("lessons.npy").name]
    assert again.checkpoint("lessons.npy").read_bytes() == built.checkpoint("lessons.npy").read_bytes()


def test_a_rerun_resumes_and_gives_the_same_model(built):
    before = (built.out / "model.json").read_text()
    stamps = {path: path.stat().st_mtime_ns for path in built.checkpoints.iterdir()}
    recipe.train(built)
    assert (built.out / "model.json").read_text() == before
    assert {path: path.stat().st_mtime_ns for path in built.checkpoints.iterdir()} == stamps


def test_fine_tuning_follows_a_persons_labels_and_ignores_predictions(built, tmp_path, monkeypatch):
    miner = rejoinder.Miner(built.out)
    threads = [miner.mine(toy_thread(number)) for number in range(200, 240)]
    for reply in (thread.posts[1] for thread in threads):
        if reply.text.startswith("Maybe"):
            reply.polarity, reply.scores, reply.by = "support", None, "person"
        else:
            reply.polarity, reply.scores = "neutral", None
    rejoinder.write(threads, tmp_path / "corrected.jsonl")
    monkeypatch.setattr(recipe, "FINE_TUNING", Schedule(20, 2e-3, 256))
    source = [str(tmp_path / "corrected.jsonl")]
    recipe.train(gather(source, [], source, out=tmp_path / "tuned", base=str(built.out)))
    verdicts = rejoinder.Miner(tmp_path / "tuned").judge(
        ("We need parks.", f"{opener} Because cars cost money.\n\nCheers all all.") for opener in OPENERS.values()
    )
    assert [verdict.polarity for verdict in verdicts] == ["support", "attack", "support"]


def test_changes_smaller_than_an_int8_step_survive_fine_tuning(built, tmp_path):
    network = unpack(built.out)
    weight = network.reply.layers[0].up.weight.data
    before = weight.clone()
    change = 0.2 * weight.abs().amax(1, keepdim=True) / 63 * torch.randn(weight.shape, generator=torch.manual_seed(0))
    weight += change
    save_graphs(network, tmp_path, dithered=True)
    kept = unpack(tmp_path).reply.layers[0].up.weight.data - before
    assert float((kept * change).sum() / change.square().sum()) == pytest.approx(1, abs=0.2)


def test_fine_tuning_takes_every_label_and_a_sample_of_the_rest(built, monkeypatch):
    monkeypatch.setattr(curriculum, "HELD_PASSES", 3)
    tokenizer = rejoinder.Miner(built.out).model.lexer.tokenizer
    others = [parse({"id": word, "posts": [{"id": "1", "parent": None, "text": word}]}) for word in WORDS]
    chosen = curriculum.Curriculum(replace(built, unlabelled={"more": others}), tokenizer).corrections()
    texts = {tuple(post.text for post in thread.posts[:end]) for thread in built.train["toy"] for end in (1, 2)}
    assert sum(example.is_labelled for example in chosen) == len(texts)
    assert sum(not example.is_labelled for example in chosen) == 3


def test_labels_without_text_are_joined_to_their_threads(tmp_path):
    rejoinder.write(blind(toy_thread(1)), tmp_path / "texts.jsonl")
    labels = tmp_path / "toy.labels.jsonl"
    labels.write_text(json.dumps({"id": "toy-1", "posts": [{"id": "1"}, {"id": "2", "polarity": "attack"}]}))
    job = gather([str(labels)], [], [str(tmp_path / "texts.jsonl")], out=tmp_path / "model")
    reply = job.train[str(labels)][0].posts[1]
    assert (reply.polarity, reply.text) == ("attack", toy_thread(1).posts[1].text)
    with pytest.raises(InputError, match="line 1: its text is missing"):
        gather([str(labels)], [], [], out=tmp_path / "model")


def test_training_refuses_threads_without_true_labels_and_a_folder_of_other_files(cli, tmp_path):
    rejoinder.write(blind(toy_thread(1)), tmp_path / "plain.jsonl")
    assert "has no labels" in cli("train", tmp_path / "plain.jsonl", "-o", tmp_path / "model").stderr
    assert "holds other files" in cli("train", tmp_path / "plain.jsonl", "-o", tmp_path).stderr


def test_a_joint_folder_teaches_a_split_copy_of_itself(built, tiny_base, tmp_path, monkeypatch):
    model, joint = rejoinder.Miner(built.out).model, replace(built, out=tmp_path / "joint")
    plain = from_hub(tiny_base, model.lexer.tokenizer, rows=64)
    labelled = curriculum.Curriculum(built, model.lexer.tokenizer).labelled()
    train_network(plain, labelled, model.lexer.tokenizer, Schedule(15, 5e-3, 512), tmp_path / "plain.pt")
    recipe._quantised(joint, with_sides(plain))
    recipe._save(joint, model, joint=True)
    monkeypatch.setattr(recipe, "DISTILLING", Schedule(10, 5e-3, 512))
    monkeypatch.setattr(link_fitting, "STEPS", 10)
    recipe.train(replace(built, out=tmp_path / "split", base=str(joint.out), teacher=str(joint.out)))
    teacher, student = unpack(joint.out), unpack(tmp_path / "split")
    assert teacher.joint and not student.joint
    assert torch.allclose(teacher.lower.layers[0].attend.weight, student.lower.layers[0].attend.weight)
    gold = [toy_thread(number) for number in range(100, 130)]
    assert score(gold, rejoinder.Miner(tmp_path / "split").pipe(map(blind, gold)))["polarity_f1"] > 90


def test_a_split_folder_is_a_students_start(built, tmp_path):
    again = replace(built, out=tmp_path, base=str(built.out), adapter=built.out / recipe.ADAPTER, epochs=0.1)
    recipe.train(again)
    gold = [toy_thread(number) for number in range(100, 110)]
    assert score(gold, rejoinder.Miner(tmp_path).pipe(map(blind, gold)))["polarity_f1"] > 90


def test_a_folder_teaches_no_other_model(built, tmp_path):
    with pytest.raises(InputError, match="only teach a faster copy"):
        recipe.train(Job(tmp_path, {"toy": [toy_thread(1)]}, teacher=str(built.out)))


def test_labels_on_empty_replies_are_refused(tmp_path):
    (table := tmp_path / "t.csv").write_text("id,parent,text,polarity\n1,,Ban cars,\n2,1,,support\n")
    with pytest.raises(InputError, match="have no text"):
        gather([str(table)], [], [], out=tmp_path / "model")
