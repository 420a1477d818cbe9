import numpy as np
import torch
from transformers import AutoTokenizer, XCLIPModel

from schemas.settings import settings
from workers.arrays import unit
from workers.models import hub, runner
from workers.models.xclip_text import RECIPE, XClipText


def test_texts_of_any_length_get_the_librarys_vectors():
    texts = ["Dog", "A car chase at night, in the café 🚗", "a very long story " * 40]
    folder = hub.snapshot(*RECIPE.arguments)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokens = tokenizer(texts, padding=True, truncation=True, max_length=77, return_tensors="pt")
    with torch.no_grad():
        expected = XCLIPModel.from_pretrained(folder).get_text_features(**tokens).pooler_output
    found = XClipText(runner.load(RECIPE, settings().cache)).read(texts)
    assert np.sum(found * unit(expected.numpy()), axis=1).min() > 0.999
