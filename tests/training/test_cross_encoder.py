import json

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast
from transformers.utils.logging import enable_progress_bar

from rejoinder import Miner
from rejoinder.errors import InputError, ModelError
from rejoinder.evaluation import blind, score
from rejoinder.mining.loading import load_model
from rejoinder.training.job import Job
from rejoinder.training.reference import cross_encoder
from tests.evaluation.builders import exchange

REPLIES = {"support": "yes I agree", "attack": "no that is wrong", "neutral": "what time is it"}


def corpus(*polarities):
    return [exchange(place, name, reply=REPLIES[name]) for place, name in enumerate(polarities * 4)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A tiny BERT with random weights."""
    folder = tmp_path_factory.mktemp("base")
    words = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *" ".join(REPLIES.values()).split()])
    tokenizer = Tokenizer(models.WordLevel({word: place for place, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), initializer_range=0.2, **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def train(base, tmp_path_factory):
    def run(corpora, out=None, epochs=40):
        out = out or tmp_path_factory.mktemp("model")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(cross_encoder, "LEARNING_RATE", 0.02)
            cross_encoder.train(Job(out, corpora, base=base, epochs=epochs, device="cpu"))
        return out

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield run
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def model(train):
    return train({"three": corpus(*REPLIES), "two": corpus("support", "attack")})


def test_it_learns_three_classes_and_runs_in_a_miner(model):
    gold = corpus(*REPLIES)
    mined = list(Miner(model).pipe(map(blind, gold)))
    assert score(gold, mined)["polarity_f1"] == 100
    assert mined[0].posts[1].by == "cross-encoder"
    assert mined[0].mined.hash == json.loads((model / "model.json").read_text())["hash"]
    assert not mined[0].links


def test_it_is_binary_where_no_corpus_has_neutral(train):
    [verdict] = Miner(train({"two": corpus("support", "attack")})).judge([("Ban cars.", REPLIES["attack"])])
    assert verdict.polarity == "attack"
    assert set(verdict.scores) == {"support", "attack"}


def test_a_corpus_without_neutral_does_not_vote_against_it(train):
    forced = [exchange(place, "support", reply=REPLIES["neutral"]) for place in range(16)]
    miner = Miner(train({"three": corpus(*REPLIES), "two": forced}))
    [verdict] = miner.judge([("Ban cars downtown.", REPLIES["neutral"])])
    assert verdict.polarity == "neutral"


def test_batches_give_the_answers_of_single_pairs_however_long(model):
    pairs = [("Ban cars. " * 400, "no that is wrong " * 300), *(("Ban cars.", reply) for reply in REPLIES.values())]
    encoder = load_model(model)
    assert len(encoder.encode(pairs)[0].tokens) == 512
    together = cross_encoder.judge_in_batches(encoder, pairs, 4096)
    for batched, single in zip(together, Miner(encoder).judge(pairs), strict=True):
        assert batched.scores == pytest.approx(single.scores, abs=1e-3)


def test_a_rerun_resumes_only_on_the_same_data(train, tmp_path):
    def trained_hash(*polarities):
        return load_model(train({"mine": corpus(*polarities)}, tmp_path, epochs=2)).hash

    first = trained_hash("support", "attack")
    [checkpoint] = (tmp_path / "checkpoints").iterdir()
    written = checkpoint.stat().st_mtime_ns
    assert trained_hash("support", "attack") == first
    assert checkpoint.stat().st_mtime_ns == written
    assert trained_hash("support", "attack", "attack") != first


def test_predictions_are_not_training_data(train):
    with pytest.raises(InputError, match="no reply in the training data has a polarity"):
        train({"mined": [exchange(1, "attack", by="some-model")]})


def test_a_folder_that_is_no_base_model(tmp_path):
    with pytest.raises(ModelError, match="cannot load"):
        cross_encoder.untrained(str(tmp_path))


def test_a_damaged_model(model, tmp_path):
    (tmp_path / "model.json").write_bytes((model / "model.json").read_bytes())
    with pytest.raises(ModelError, match="incomplete or damaged"):
        load_model(tmp_path)


def test_a_base_model_loads_with_no_progress_bar(base, capfd):
    enable_progress_bar()
    capfd.readouterr()
    cross_encoder.untrained(base)
    assert "%|" not in capfd.readouterr().err
