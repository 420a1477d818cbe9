"""X-CLIP, with its text side worked out beforehand and each distinct frame encoded once."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import normalize
from torchvision.models.video import R3D_18_Weights
from transformers import AutoTokenizer, XCLIPModel

from workers.models import hub, prompts
from workers.models.networks import IMAGENET_MEAN, IMAGENET_STD, Network, Normalise
from workers.models.xclip import CLIP_FRAMES, SIDE

KINETICS_400: list[str] = R3D_18_Weights.KINETICS400_V1.meta["categories"]


class XClipNetwork(Network):
    """Takes the distinct `frames` of some clips, and `slots`: which frame fills each clip's eight.

    `homes` gives one slot of each frame. The result equals X-CLIP's on the filled-in clips, but for
    the scores of unlikely actions.
    """

    # X-CLIP fits each action's text to the clip. For all 400, that costs as much as half a frame.
    shortlist = 64
    action_texts: Tensor
    plain_action_texts: Tensor  # fitted to a clip that shows nothing
    genre_texts: Tensor
    card_texts: Tensor

    def __init__(self, name: str, revision: str) -> None:
        super().__init__()
        folder = hub.snapshot(name, revision)
        xclip = XCLIPModel.from_pretrained(folder)
        tokenizer = AutoTokenizer.from_pretrained(folder)

        @torch.no_grad()
        def encode(texts: Sequence[str]) -> Tensor:
            tokens = tokenizer(list(texts), padding=True, return_tensors="pt")
            encoded: Tensor = xclip.get_text_features(**tokens).pooler_output
            return encoded

        genres = [normalize(encode(prompts.for_genre(genre))).mean(0) for genre in prompts.GENRES]
        self.register_buffer("action_texts", actions := encode(KINETICS_400))
        with torch.no_grad():
            prompt = xclip.prompts_generator(actions[None], torch.zeros_like(actions[None, :1]))
        self.register_buffer("plain_action_texts", normalize(actions + prompt[0]))
        self.register_buffer("genre_texts", normalize(torch.stack(genres)))
        self.register_buffer("card_texts", normalize(encode(prompts.CARDS + prompts.SCENES)))
        del xclip.text_model
        self.xclip = xclip
        self.normalise = Normalise(IMAGENET_MEAN, IMAGENET_STD)
        self.sharpness = float(xclip.logit_scale.detach().exp())
        self.facts = {"actions": KINETICS_400, "genres": prompts.GENRES}
        self.shapes = [[-1, SIDE, SIDE, 3], [-1, CLIP_FRAMES], [-1]]

    def example(self) -> tuple[Tensor, ...]:
        slots = torch.arange(2 * CLIP_FRAMES).view(2, -1) // 4
        return torch.zeros(4, SIDE, SIDE, 3, dtype=torch.uint8), slots, torch.arange(4) * 4

    def forward(self, frames: Tensor, slots: Tensor, homes: Tensor) -> tuple[Tensor, ...]:
        """For each clip: its vector, actions and genre logits, and how likely it is a card."""
        xclip, vision = self.xclip, self.xclip.vision_model
        tokens = vision.pre_layernorm(vision.embeddings(self.normalise(frames)))
        for layer in vision.encoder.layers:
            tokens = _encode(layer, tokens, slots, homes)
        frame_vectors = xclip.visual_projection(vision.post_layernorm(tokens[:, 0]))[slots]

        patches = xclip.prompts_visual_layernorm(tokens[:, 1:]) @ xclip.prompts_visual_projection
        video = normalize(xclip.mit(frame_vectors).pooler_output.float(), dim=-1)
        actions = self._likeness_to_actions(video, patches[slots].mean(dim=1))

        vectors = normalize(frame_vectors.float().mean(dim=1), dim=-1)
        cards = (self.sharpness * vectors @ self.card_texts.float().T).softmax(dim=-1)
        return (
            vectors,
            (self.sharpness * actions).softmax(dim=-1),
            self.sharpness * vectors @ self.genre_texts.float().T,
            cards[:, : len(prompts.CARDS)].sum(dim=-1),
        )

    def _likeness_to_actions(self, video: Tensor, patches: Tensor) -> Tensor:
        """Exact for the likeliest. The others move by as much as those did on average."""
        rough = video @ self.plain_action_texts.float().T
        estimates, likeliest = rough.topk(self.shortlist)
        texts = self.action_texts[likeliest]
        texts = normalize((texts + self.xclip.prompts_generator(texts, patches)).float(), dim=-1)
        exact = (texts @ video.unsqueeze(-1)).squeeze(-1)
        moved = rough + (exact - estimates).mean(dim=1, keepdim=True)
        return moved.scatter(1, likeliest, exact)


def _encode(layer: Any, tokens: Tensor, slots: Tensor, homes: Tensor) -> Tensor:
    """One layer. Frames meet only through their messages, so only those are repeated per slot."""
    messages = layer.message_fc(tokens[:, 0])[slots]
    messages = messages + layer.message_attn(layer.message_ln(messages))[0]
    joined = torch.cat([tokens, messages.flatten(0, 1)[homes].unsqueeze(1)], dim=1)
    tokens = tokens + layer.self_attn(layer.layer_norm1(joined))[0][:, :-1]
    encoded: Tensor = tokens + layer.mlp(layer.layer_norm2(tokens))
    return encoded
