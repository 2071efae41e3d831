"""A real LLM server: llama.cpp, serving a SmolLM2 model from the Hugging Face hub."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import platformdirs

from rejoinder.files import replacing

DOWNLOADS = platformdirs.user_cache_path("rejoinder-tests")


def find_program():
    """llama-server from PATH, else from conda-forge. None if neither it nor micromamba is installed."""
    folder = DOWNLOADS / "llama.cpp"
    if found := shutil.which("llama-server") or shutil.which("llama-server", path=folder / "bin"):
        return found
    if not shutil.which("micromamba"):
        return None
    subprocess.run(["micromamba", "create", "-yq", "-p", folder, "-c", "conda-forge", "llama.cpp=*=cpu*"], check=True)
    return folder / "bin" / "llama-server"


def gguf_file(repository):
    """The model in llama.cpp's format, with 8-bit weights."""
    from huggingface_hub import snapshot_download

    path = DOWNLOADS / f"{Path(repository).name}.gguf"
    if not path.exists():
        with replacing(path) as draft:
            _convert(Path(snapshot_download(repository, allow_patterns=["*.json", "*.txt", "*.safetensors"])), draft)
    return path


@contextmanager
def serving(program, model, *, context=4096, threads=1, port=0, slots=1):
    """Run the server and yield its base URL."""
    with socket.create_server(("127.0.0.1", port)) as free:
        port = free.getsockname()[1]
    options = f"--port {port} --ctx-size {context} --threads {threads} --flash-attn on --no-warmup"
    options += f" --parallel {slots} --kv-unified"
    with subprocess.Popen([program, "--model", model, "--log-disable", *options.split()]) as server:
        try:
            while not _is_ready(port):
                assert server.poll() is None, "llama-server stopped while loading"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_ready(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False, verify=False).is_success
    except httpx.TransportError:
        return False


def _convert(folder, path):
    import gguf
    import numpy as np
    import safetensors

    config = json.loads((folder / "config.json").read_bytes())
    vocabulary = json.loads((folder / "vocab.json").read_bytes())
    special = {token["id"] for token in json.loads((folder / "tokenizer.json").read_bytes())["added_tokens"]}
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if token in special else kinds.NORMAL for token in range(len(vocabulary))])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in sorted(safetensors.deserialize((folder / "model.safetensors").read_bytes())):
        # A bfloat16 is the upper half of a float32.
        weights = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        weights = weights.reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring dimensions, where transformers pairs the two halves of a head.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
