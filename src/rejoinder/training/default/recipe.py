"""Builds the default model from a hub model or an earlier one, or fine-tunes one that is already built."""

import json
import logging
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import onnx
from tokenizers import Tokenizer

from rejoinder.errors import InputError, ModelError
from rejoinder.evaluation.truth import has_truth
from rejoinder.mining.default.encoder import GRAPHS, PLAIN, cpu_encoder
from rejoinder.mining.default.links import Scorer
from rejoinder.mining.default.model import FILES, SCORER, SETTINGS, TOKENIZER, DefaultModel
from rejoinder.mining.default.network import Network, PlainNetwork
from rejoinder.mining.default.tokens import Lexer
from rejoinder.mining.default.unpack import unpack, unpack_plain
from rejoinder.mining.loading import MANIFEST, SHIPPED, load_model, remove_manifest, write_manifest
from rejoinder.training.default.adapter import adapted, load_adapter, save_adapter
from rejoinder.training.default.curriculum import HELD_PASSES, Curriculum, texts
from rejoinder.training.default.examples import Example
from rejoinder.training.default.graph import to_onnx
from rejoinder.training.default.link_fitting import fit_scorer
from rejoinder.training.default.objective import collate
from rejoinder.training.default.pretrained import from_hub, pruned_tokenizer
from rejoinder.training.default.student import student_of, with_sides
from rejoinder.training.default.teaching import attach_lessons, train_network, write_lessons
from rejoinder.training.default.tuning import Remembering, calibrate, calibrate_sides, tune_links, tune_spans
from rejoinder.training.job import Job
from rejoinder.training.loop import Schedule, choose_device

ADAPTER = "teacher.safetensors"
LAYERS, INNER, ROWS = 10, 1024, 64
TEACHER_ROWS = 128
TEACHER = Schedule(epochs=2, learning_rate=3e-4, batch_tokens=12288)
STUDENT = Schedule(epochs=4, learning_rate=3e-4, batch_tokens=32768)
DISTILLING = Schedule(epochs=1, learning_rate=6e-5, batch_tokens=3072)
UNTAUGHT = Schedule(epochs=3, learning_rate=1e-4, batch_tokens=8192)
FINE_TUNING = Schedule(epochs=3, learning_rate=4e-5, batch_tokens=1024)

log = logging.getLogger(__name__)


def train(job: Job) -> None:
    if job.adapter and (not job.teacher or _teacher_is_folder(job)):
        raise InputError("--adapter changes a teacher; name that hub model with --teacher too")
    if _teacher_is_folder(job) and job.teacher != job.base:
        raise InputError("a model folder can only teach a faster copy of itself; name it with --base too")
    folder = Path(job.base or SHIPPED)
    if not (folder / MANIFEST).exists():
        tokenizer = pruned_tokenizer(job.base or "", texts(job))
        _build(job, tokenizer, from_hub(job.base or "", tokenizer, ROWS))
    elif not isinstance(base := load_model(folder), DefaultModel):
        raise ModelError(f"{folder} was made by another recipe; name a default model, or that --recipe")
    elif not job.teacher:
        _fine_tune(job, folder, base)
    else:
        _build(job, base.lexer.tokenizer, _network(folder))


def _network(folder: Path) -> Network:
    return with_sides(unpack_plain(folder)) if (folder / PLAIN).exists() else unpack(folder)


def _build(job: Job, tokenizer: Tokenizer, base: Network | PlainNetwork) -> None:
    curriculum = Curriculum(job, tokenizer)
    if not curriculum.for_scorer:
        raise InputError("a new model needs threads with units and links; add some, or leave out --base to fine-tune")
    examples, schedule = (_taught(job, curriculum), STUDENT) if job.teacher else (curriculum.labelled(), UNTAUGHT)
    replies = [example for example in examples if not example.asks_side]
    student = student_of(base, LAYERS, INNER, collate(replies[:: len(replies) // 64 + 1]))
    if _teacher_is_folder(job):
        # A teacher no better than the student leaves the labels something to add, and a CPU has time for few layers.
        examples, schedule = examples + curriculum.labelled(), DISTILLING
        student.lower.requires_grad_(False)
    schedule = replace(schedule, epochs=job.epochs or schedule.epochs)
    student.to(choose_device(job.device))
    train_network(student, examples, tokenizer, schedule, job.checkpoint("student.pt", schedule))
    _finish(job, _quantised(job, student, dithered=isinstance(base, Network)), curriculum)


def _teacher_is_folder(job: Job) -> bool:
    return bool(job.teacher and Path(job.teacher, MANIFEST).exists())


def _taught(job: Job, curriculum: Curriculum) -> list[Example]:
    """The student's examples, each with the teacher's lesson."""
    examples, lessons = curriculum.for_lessons(), job.checkpoint("lessons.npy")
    if not lessons.exists():
        teacher = _teacher(job, curriculum)
        log.info("The teacher is reading %d passes", len(examples))
        write_lessons(teacher, examples, lessons)
    attach_lessons(examples, lessons)
    return examples


def _teacher(job: Job, curriculum: Curriculum) -> Network | PlainNetwork:
    name, device = job.teacher or "", choose_device(job.device)
    if _teacher_is_folder(job):
        return _network(Path(name)).to(device)
    teacher = adapted(from_hub(name, curriculum.tokenizer, TEACHER_ROWS)).to(device)
    if not job.adapter:
        train_network(teacher, curriculum.labelled(), curriculum.tokenizer, TEACHER, job.checkpoint("teacher.pt"))
        save_adapter(teacher, job.out / ADAPTER)
    load_adapter(teacher, job.adapter or job.out / ADAPTER)
    return teacher


def _finish(job: Job, encoder: Remembering, curriculum: Curriculum) -> None:
    """Fit everything that reads the network's outputs to the quantised ones."""
    log.info("Fitting the link scorer and the settings")
    model = _calibrated(job, DefaultModel("", "", Lexer(curriculum.tokenizer), encoder, Scorer(0, 0, 0, 0)))
    model = replace(model, scorer=fit_scorer(model, curriculum.for_scorer))
    _save(job, tune_links(tune_spans(model, curriculum.for_scorer), curriculum.for_scorer))


def _fine_tune(job: Job, folder: Path, before: DefaultModel) -> None:
    """The lower layers stay as they are, so labels of polarity cannot spoil sides, nor the other way round."""
    tokenizer = before.lexer.tokenizer
    curriculum, is_plain = Curriculum(job, tokenizer), (folder / PLAIN).exists()
    sides = curriculum.sides()
    if is_plain and not sides:
        raise ModelError(f"{folder} has version 1 and reads no sides; leave out --base, or add threads with sides")
    network = _network(folder).to(choose_device(job.device))
    network.lower.requires_grad_(False)
    examples = curriculum.corrections() if any(map(has_truth, chain(*job.train.values()))) else []
    # The network learns at its calibrated sharpness, or its first steps would go on growing less sure.
    _sharpen(network, 1 / before.calibration.temperature)
    if examples:
        if not (lessons := job.checkpoint("lessons.npy", before.hash, HELD_PASSES)).exists():
            write_lessons(network, examples, lessons)
        attach_lessons(examples, lessons)
    schedule = replace(FINE_TUNING, epochs=job.epochs or FINE_TUNING.epochs)
    checkpoint = job.checkpoint("fine-tuned.pt", before.hash, schedule, HELD_PASSES)
    train_network(network, examples + sides, tokenizer, schedule, checkpoint)
    _sharpen(network, before.calibration.temperature)
    _save(job, _calibrated(job, replace(before, encoder=_quantised(job, network, dithered=True))), network.joint)


def _calibrated(job: Job, model: DefaultModel) -> DefaultModel:
    return replace(model, calibration=calibrate(model, job.dev), side_calibration=calibrate_sides(model, job.dev))


def _sharpen(network: Network, factor: float) -> None:
    for parameter in network.reply.polarity.parameters():
        parameter.data *= factor


def _quantised(job: Job, network: Network, dithered: bool = False) -> Remembering:
    job.checkpoints.mkdir(parents=True, exist_ok=True)
    for name, graph in to_onnx(network, dithered).items():
        onnx.save(graph, job.checkpoint(name))
    return Remembering(cpu_encoder(job.checkpoint, network.joint))


def _save(job: Job, model: DefaultModel, joint: bool = False) -> None:
    remove_manifest(job.out)
    (job.out / PLAIN).unlink(missing_ok=True)
    for name in GRAPHS:
        job.checkpoint(name).replace(job.out / name)
    model.lexer.tokenizer.save(str(job.out / TOKENIZER), pretty=False)
    (job.out / SCORER).write_text(json.dumps([np.round(part.astype(float), 4).tolist() for part in model.scorer]))
    settings = {name: getattr(model, name)._asdict() for name in SETTINGS if name != "joint"}
    write_manifest(
        job.out, "default", job.out.resolve().name, [job.out / name for name in FILES], joint=joint, **settings
    )
