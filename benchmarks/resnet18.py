"""Export the pretrained timm/resnet18.a1_in1k to TOSA, with an input and PyTorch's logits for it.

Writes resnet18.mlirbc and resnet18.npz into a folder, and prints PyTorch's least time in seconds on each
number of threads given. Needs torch, torch-mlir, huggingface_hub and safetensors.
"""

import argparse
import timeit
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch_mlir import fx


class Residual(nn.Module):
    def __init__(self, before: int, channels: int) -> None:
        super().__init__()
        stride = channels // before
        self.conv1, self.bn1 = nn.Conv2d(before, channels, 3, stride, 1, bias=False), nn.BatchNorm2d(channels)
        self.conv2, self.bn2 = nn.Conv2d(channels, channels, 3, 1, 1, bias=False), nn.BatchNorm2d(channels)
        shortcut = [nn.Conv2d(before, channels, 1, stride, bias=False), nn.BatchNorm2d(channels)]
        self.downsample = nn.Sequential(*shortcut) if stride > 1 else nn.Identity()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


class ResNet18(nn.Module):
    """Its parts have the names that the checkpoint gives them."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(Residual(max(channels // 2, 64), channels), Residual(channels, channels))
            for channels in (64, 128, 256, 512)
        )
        self.fc = nn.Linear(512, 1000)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = nn.functional.max_pool2d(self.bn1(self.conv1(x)).relu(), 3, 2, 1)
        return self.fc(self.layer4(self.layer3(self.layer2(self.layer1(x)))).mean((2, 3)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, nargs="*", default=[])
    args = parser.parse_args()
    model = ResNet18().eval()
    model.load_state_dict(load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")))
    # Smooth, as a photograph is.
    coarse = torch.randn(1, 3, 14, 14, generator=torch.Generator().manual_seed(0))
    image = nn.functional.interpolate(coarse, (224, 224), mode="bilinear")
    with torch.no_grad():
        np.savez(args.folder / "resnet18.npz", input0=image.numpy(), output0=model(image).numpy())
        for threads in args.threads:
            torch.set_num_threads(threads)
            print(min(timeit.repeat(lambda: model(image), number=1, repeat=20)))
        module = fx.export_and_import(model, image, output_type="tosa")
    with (args.folder / "resnet18.mlirbc").open("wb") as file:
        module.operation.write_bytecode(file)


if __name__ == "__main__":
    main()
