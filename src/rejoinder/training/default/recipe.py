"""Builds the default model from a hub model, or fine-tunes one that is already built."""

import json
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from rejoinder.errors import InputError, ModelError
from rejoinder.mining.default.links import Scorer
from rejoinder.mining.default.model import (
    ENCODER,
    FILES,
    SCORER,
    SETTINGS,
    TOKENIZER,
    DefaultModel,
    Encoder,
    cpu_encoder,
)
from rejoinder.mining.default.network import Network
from rejoinder.mining.default.tokens import Lexer
from rejoinder.mining.default.unpack import unpack
from rejoinder.mining.loading import MANIFEST, SHIPPED, load_model, remove_manifest, write_manifest
from rejoinder.training.default.curriculum import HELD_PASSES, Curriculum, texts
from rejoinder.training.default.graph import to_onnx
from rejoinder.training.default.objective import collate
from rejoinder.training.default.pretrained import from_hub, pruned_tokenizer
from rejoinder.training.default.pruning import pruned
from rejoinder.training.default.scorer import fit_scorer
from rejoinder.training.default.teaching import attach_lessons, train_network, write_lessons
from rejoinder.training.default.tuning import calibrate, remembering, tune_links, tune_spans
from rejoinder.training.job import Job
from rejoinder.training.loop import Schedule, choose_device

LAYERS, INNER, ROWS = 10, 1024, 64
TEACHER_ROWS = 128
TEACHER = Schedule(epochs=3, learning_rate=1.6e-5, batch_tokens=8192)
STUDENT = Schedule(epochs=6, learning_rate=2.5e-4, batch_tokens=32768)
UNTAUGHT = Schedule(epochs=3, learning_rate=1e-4, batch_tokens=8192)
FINE_TUNING = Schedule(epochs=3, learning_rate=4e-5, batch_tokens=1024)
FROZEN = 0.4
"""The share of layers, from the bottom, that fine-tuning leaves alone."""

log = logging.getLogger(__name__)


def train(job: Job) -> None:
    base = Path(job.base or SHIPPED)
    if (base / MANIFEST).exists():
        if job.teacher:
            raise InputError("--teacher is for building a new model; name a hub model with --base too, or leave it out")
        _fine_tune(job, base)
    else:
        _build(job, job.base or "")


def _build(job: Job, base: str) -> None:
    tokenizer = pruned_tokenizer(base, texts(job))
    curriculum = Curriculum(job, tokenizer)
    if not curriculum.for_scorer:
        raise InputError("a new model needs threads with units and links; add some, or leave out --base to fine-tune")
    if job.teacher:
        examples, schedule = curriculum.for_lessons(), STUDENT
        lessons = job.checkpoint("lessons.npy")
        if not lessons.exists():
            labelled = curriculum.labelled()
            teacher = from_hub(job.teacher, tokenizer, TEACHER_ROWS).to(choose_device(job.device))
            train_network(teacher, labelled, tokenizer, TEACHER, job.checkpoint("teacher.pt"))
            log.info("The teacher is reading %d passes", len(examples))
            write_lessons(teacher, examples, lessons)
            del teacher
        attach_lessons(examples, lessons)
    else:
        examples, schedule = curriculum.labelled(), UNTAUGHT
    sample = collate(examples[:: len(examples) // 64 + 1])
    student = pruned(from_hub(base, tokenizer, ROWS), LAYERS, INNER, sample).to(choose_device(job.device))
    schedule = replace(schedule, epochs=job.epochs or schedule.epochs)
    train_network(student, examples, tokenizer, schedule, job.checkpoint("student.pt", schedule))
    _finish(job, student, curriculum)


def _finish(job: Job, network: Network, curriculum: Curriculum) -> None:
    """Quantise the network, and fit everything that reads its outputs to the quantised ones."""
    log.info("Fitting the link scorer and the settings")
    model = DefaultModel("", "", Lexer(curriculum.tokenizer), _quantised(job, network), Scorer(0, 0, 0, 0))
    model = replace(model, calibration=calibrate(model, job.dev))
    model = replace(model, scorer=fit_scorer(model, curriculum.for_scorer))
    _save(job, tune_links(tune_spans(model, curriculum.for_scorer), curriculum.for_scorer))


def _fine_tune(job: Job, base: Path) -> None:
    before = load_model(base)
    if not isinstance(before, DefaultModel):
        raise ModelError(f"{base} was made by another recipe; name a default model, or that --recipe")
    tokenizer = before.lexer.tokenizer
    network = unpack(base / ENCODER).to(choose_device(job.device))
    examples = Curriculum(job, tokenizer).corrections()
    # The network learns at its calibrated sharpness, or its first steps would go on growing less sure.
    _sharpen(network, 1 / before.calibration.temperature)
    if not (lessons := job.checkpoint("lessons.npy", before.hash, HELD_PASSES)).exists():
        write_lessons(network, examples, lessons)
    attach_lessons(examples, lessons)
    for part in (network.words, network.marks, network.norm, *network.layers[: int(FROZEN * len(network.layers))]):
        part.requires_grad_(False)
    schedule = replace(FINE_TUNING, epochs=job.epochs or FINE_TUNING.epochs)
    checkpoint = job.checkpoint("fine-tuned.pt", before.hash, schedule, HELD_PASSES, FROZEN)
    train_network(network, examples, tokenizer, schedule, checkpoint)
    _sharpen(network, before.calibration.temperature)
    model = replace(before, encode=_quantised(job, network, dithered=True))
    _save(job, replace(model, calibration=calibrate(model, job.dev)))


def _sharpen(network: Network, factor: float) -> None:
    for parameter in network.polarity.parameters():
        parameter.data *= factor


def _quantised(job: Job, network: Network, dithered: bool = False) -> Encoder:
    draft = job.checkpoint(ENCODER)
    draft.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(to_onnx(network, dithered), draft)
    return remembering(cpu_encoder(draft))


def _save(job: Job, model: DefaultModel) -> None:
    remove_manifest(job.out)
    job.checkpoint(ENCODER).replace(job.out / ENCODER)
    model.lexer.tokenizer.save(str(job.out / TOKENIZER), pretty=False)
    (job.out / SCORER).write_text(json.dumps([np.round(part.astype(float), 4).tolist() for part in model.scorer]))
    settings = {name: getattr(model, name)._asdict() for name in SETTINGS}
    write_manifest(job.out, "default", job.out.resolve().name, [job.out / name for name in FILES], **settings)
