"""Converts a SmolLM checkpoint from safetensors to an 8-bit GGUF file."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from labconsole.errors import UserError

_QUANTISED = gguf.GGMLQuantizationType.Q8_0


def _json(folder: Path, name: str) -> dict[str, Any]:
    return json.loads((folder / name).read_text(encoding="utf-8"))


def check_convertible(folder: Path, repository: str) -> None:
    """Another tokenizer would convert without complaint and then speak nonsense."""
    config = _json(folder, "config.json")
    splitters = (_json(folder, "tokenizer.json").get("pre_tokenizer") or {}).get("pretokenizers", [])
    smollm = [splitter["type"] for splitter in splitters] == ["Digits", "ByteLevel"]
    if config.get("model_type") != "llama" or config.get("rope_scaling") or not smollm:
        raise UserError(
            f"{repository} has no GGUF file, and only SmolLM models can be converted here. "
            "Name a repository with GGUF files, or a .gguf file."
        )


def convert(folder: Path, out: Path, progress: Callable[[float], None]) -> None:
    config = _json(folder, "config.json")
    writer = gguf.GGUFWriter(out, "llama")
    _describe(writer, config)
    _add_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    tenths = -1
    for name, weights, share in _tensors(folder):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where the checkpoint rotates two halves.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        target = names.get_name(name, try_suffixes=(".weight",))
        assert target, name
        if weights.ndim == 2:
            writer.add_tensor(target, gguf.quants.quantize(weights, _QUANTISED), raw_dtype=_QUANTISED)
        else:
            writer.add_tensor(target, weights)
        if int(share * 10) > tenths:
            tenths = int(share * 10)
            progress(share)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _json(folder, "tokenizer.json")
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if template := _json(folder, "tokenizer_config.json").get("chat_template"):
        writer.add_chat_template(template)


def _tensors(folder: Path) -> Iterator[tuple[str, np.ndarray, float]]:
    """(name, weights, share done). Read directly, since the safetensors package has no bfloat16 for NumPy."""
    files = sorted(folder.glob("*.safetensors"))
    total, done = sum(file.stat().st_size for file in files), 0
    for file in files:
        raw = np.memmap(file, np.uint8, "r")
        start = 8 + int(raw[:8].view("<u8")[0])
        for name, entry in json.loads(raw[8:start].tobytes()).items():
            if name == "__metadata__":
                continue
            data = raw[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
            if entry["dtype"] == "BF16":
                weights = (data.view("<u2").astype(np.uint32) << 16).view(np.float32)
            else:
                weights = data.view({"F16": "<f2", "F32": "<f4"}[entry["dtype"]]).astype(np.float32)
            done += len(data)
            yield name, np.asarray(weights).reshape(entry["shape"]), done / total
