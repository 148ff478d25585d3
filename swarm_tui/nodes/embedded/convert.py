"""A Llama-shaped checkpoint in safetensors, written out as a quantised GGUF, a few rows at a time."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import gguf
import numpy as np
from numpy.typing import NDArray

_Type = gguf.GGMLQuantizationType
_ROWS_AT_ONCE = 128  # few enough to stay in the processor's cache


def convert(source: Path, target: Path, quantisation: str, report: Callable[[int, int], None]) -> None:
    """`source` is a folder with config.json, the tokenizer's two files and model.safetensors."""
    config = _read_json(source / "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _describe_model(writer, config)
    _describe_tokenizer(writer, source, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])

    with (source / "model.safetensors").open("rb") as file:
        index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
        tensors = {name: entry for name, entry in index.items() if name != "__metadata__"}
        types = {name: _type_for(name, entry["shape"], quantisation) for name, entry in tensors.items()}
        for name, entry in tensors.items():
            ours = names.get_name(name, try_suffixes=[".weight"])
            if ours is None or entry["dtype"] != "BF16":
                raise ValueError(f"the tensor {name} is not one of a bfloat16 Llama model")
            block, block_bytes = gguf.GGML_QUANT_SIZES[types[name]]
            size = math.prod(entry["shape"]) // block * block_bytes
            writer.add_tensor_info(ours, entry["shape"], np.dtype(np.float32), size, types[name])
        try:
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            done, total = 0, sum(math.prod(entry["shape"]) * 2 for entry in tensors.values())
            for name, entry in tensors.items():
                file.seek(start + entry["data_offsets"][0])
                rows = _quantised(file, entry["shape"], types[name])
                writer.write_tensor_data(_paired_for_rope(name, rows, config))
                done += math.prod(entry["shape"]) * 2
                report(done, total)
        finally:
            writer.close()


def _type_for(name: str, shape: list[int], quantisation: str) -> _Type:
    if len(shape) == 1:
        return _Type.F32
    # The embeddings are also the output layer, where rounding does the most harm.
    return _Type.Q8_0 if "embed_tokens" in name else gguf.GGMLQuantizationType[quantisation]


def _quantised(file: BinaryIO, shape: list[int], kind: _Type) -> NDArray[Any]:
    height, width = math.prod(shape[:-1]), shape[-1]
    parts = []
    for first in range(0, height, _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, height - first)
        raw = np.frombuffer(file.read(count * width * 2), np.uint8).reshape(count, width * 2)
        parts.append(gguf.quantize(gguf.dequantize(raw, _Type.BF16), kind))
    return np.concatenate(parts)


def _paired_for_rope(name: str, rows: NDArray[Any], config: dict[str, Any]) -> NDArray[Any]:
    """Transformers rotates a head's row i with row i + half; llama.cpp rotates neighbours."""
    if ".q_proj." not in name and ".k_proj." not in name:
        return rows
    head = config["hidden_size"] // config["num_attention_heads"]
    place = np.arange(len(rows))
    within = place % head
    reordered: NDArray[Any] = rows[place - within + within // 2 + within % 2 * (head // 2)]
    return reordered


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for add, key in (
        (writer.add_vocab_size, "vocab_size"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
    ):
        add(config[key])
    writer.add_rope_freq_base(float(config["rope_theta"]))


def _describe_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(source / "tokenizer.json")
    text_of = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(text_of)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text_of[number] for number in range(len(text_of))])
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) if isinstance(pair, list) else pair for pair in merges])
    writer.add_add_bos_token(False)  # the chat template writes it
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(_read_json(source / "tokenizer_config.json")["chat_template"])


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
