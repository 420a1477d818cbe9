"""Records that hold weights, saved as one safetensors file with their structure in its header."""

import json
from typing import Annotated, Self

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from workers.arrays import Array

_STRUCTURE = "structure"


def _take(value: Array | str, info: ValidationInfo) -> Array:
    found = info.context[value] if isinstance(value, str) and info.context else value
    return np.ascontiguousarray(found, np.float32)


def _put(value: Array, info: SerializationInfo) -> str:
    assert info.context is not None
    info.context[name := str(len(info.context))] = value
    return name


Weights = Annotated[Array, PlainValidator(_take), PlainSerializer(_put)]


class Stored(BaseModel, frozen=True):
    def to_bytes(self) -> bytes:
        tensors: dict[str, Array] = {}
        structure = self.model_dump_json(context=tensors)
        return safetensors.numpy.save(tensors, {_STRUCTURE: structure})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        # The library reads a header only from a file.
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        structure = header["__metadata__"][_STRUCTURE]
        return cls.model_validate_json(structure, context=safetensors.numpy.load(data))
