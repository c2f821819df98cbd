"""ResNet-8, MLPerf Tiny's image classifier, at half its width and with seeded random weights.

As a script it writes resnet8.mlir, exactly as torch-mlir exports it. Needs torch and torch-mlir.
"""

from pathlib import Path

import torch
from torch import nn
from torch_mlir import fx


def normalised_conv(before: int, after: int, stride: int = 1) -> nn.Module:
    norm = nn.BatchNorm2d(after)
    for statistic in norm.weight, norm.bias, norm.running_mean, norm.running_var:
        nn.init.uniform_(statistic, 0.5, 1.5)
    return nn.Sequential(nn.Conv2d(before, after, 3, stride, 1), norm)


class Residual(nn.Module):
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        stride = after // before
        self.first, self.second = normalised_conv(before, after, stride), normalised_conv(after, after)
        self.shortcut = nn.Conv2d(before, after, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.second(self.first(x).relu()) + self.shortcut(x)).relu()


def resnet8() -> tuple[nn.Module, torch.Tensor]:
    """The model, and an input for it."""
    torch.manual_seed(0)
    stages = normalised_conv(3, 8), nn.ReLU(), Residual(8, 8), Residual(8, 16), Residual(16, 32)
    model = nn.Sequential(*stages, nn.AvgPool2d(8), nn.Flatten(), nn.Linear(32, 10))
    return model.eval(), torch.randn(1, 3, 32, 32)


if __name__ == "__main__":
    module = fx.export_and_import(*resnet8(), output_type="tosa")
    Path(__file__).with_suffix(".mlir").write_text(str(module))
