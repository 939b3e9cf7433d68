"""Linear layers with their weights laid out once for oneDNN, which multiplies them far faster.

The operators are private to torch, so they are tried before they are trusted.
"""

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D


class PackedLinear(nn.Module):
    """The same float32 product as `nn.Linear`. The dense weights are not kept."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), 256)
        self.bias = None if bias is None else bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")


def available() -> bool:
    """Whether this torch has the operators, and they give the right product."""
    weight, x = torch.arange(12.0).view(3, 4), torch.arange(8.0).view(2, 4)
    try:
        return torch.equal(PackedLinear(weight, None)(x), x @ weight.T)
    except (AttributeError, RuntimeError, TypeError):
        return False


def pack(model: nn.Module) -> None:
    """Replace each float32 linear layer on the CPU, one at a time, so that memory never doubles."""
    if not available():
        return
    for name in [name for name, m in model.named_modules() if type(m) in (nn.Linear, Conv1D)]:
        layer = model.get_submodule(name)
        weight, bias = layer.get_parameter("weight"), getattr(layer, "bias", None)
        if weight.device.type == "cpu" and weight.dtype == torch.float32:
            dense = weight.T if isinstance(layer, Conv1D) else weight
            model.set_submodule(name, PackedLinear(dense, bias))
