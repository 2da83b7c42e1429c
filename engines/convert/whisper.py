"""Writes Whisper's weights as a model for CTranslate2."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Weights = dict[str, np.ndarray]


def convert(source: Path, target: Path) -> None:
    """Write the model and its tokenizer in the target folder."""
    config = json.loads((source / "config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    weights = load_file(source / "model.safetensors")
    _fill_encoder(spec.encoder, _under(weights, "model.encoder"))
    _fill_decoder(spec.decoder, _under(weights, "model.decoder"))

    generation = json.loads((source / "generation_config.json").read_bytes())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]

    tokenizer = Tokenizer.from_file(shutil.copy(str(source / "tokenizer.json"), str(target)))
    spec.register_vocabulary([tokenizer.id_to_token(n) for n in range(config["vocab_size"])])
    spec.validate()
    spec.optimize()
    spec.save(str(target))


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill_linear(encoder.conv1, weights, "conv1")
    _fill_linear(encoder.conv2, weights, "conv2")
    _fill_stack(encoder, weights)


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    decoder.embeddings.weight = weights["embed_tokens.weight"]
    decoder.projection.weight = weights["embed_tokens.weight"]
    _fill_stack(decoder, weights)
    for number, layer in enumerate(decoder.layer):
        own = _under(weights, f"layers.{number}")
        query, key_and_value, output = layer.attention.linear
        _fill_linear(query, own, "encoder_attn.q_proj")
        _fill_linear(key_and_value, own, "encoder_attn.k_proj", "encoder_attn.v_proj")
        _fill_linear(output, own, "encoder_attn.out_proj")
        _fill_norm(layer.attention, own, "encoder_attn_layer_norm")


def _fill_stack(stack: Any, weights: Weights) -> None:
    """Fill what the encoder and the decoder have in common."""
    stack.position_encodings.encodings = weights["embed_positions.weight"]
    _fill_norm(stack, weights, "layer_norm")
    for number, layer in enumerate(stack.layer):
        own = _under(weights, f"layers.{number}")
        inputs, output = layer.self_attention.linear
        _fill_linear(inputs, own, "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")
        _fill_linear(output, own, "self_attn.out_proj")
        _fill_norm(layer.self_attention, own, "self_attn_layer_norm")
        _fill_linear(layer.ffn.linear_0, own, "fc1")
        _fill_linear(layer.ffn.linear_1, own, "fc2")
        _fill_norm(layer.ffn, own, "final_layer_norm")


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    """Make one layer of several that take the same input. Keys have no bias."""
    matrices, biases = [], []
    for name in names:
        matrix = weights[f"{name}.weight"]
        matrices.append(matrix)
        biases.append(weights.get(f"{name}.bias", np.zeros(len(matrix), matrix.dtype)))
    linear.weight = np.concatenate(matrices)
    linear.bias = np.concatenate(biases)


def _fill_norm(owner: Any, weights: Weights, name: str) -> None:
    owner.layer_norm.gamma = weights[f"{name}.weight"]
    owner.layer_norm.beta = weights[f"{name}.bias"]


def _under(weights: Weights, path: str) -> Weights:
    prefix = f"{path}."
    return {key.removeprefix(prefix): x for key, x in weights.items() if key.startswith(prefix)}
