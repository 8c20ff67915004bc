"""Where torch computes."""

import torch

from intentry.devices import Device, DeviceChoice, choose_device


def training_device(choice: DeviceChoice) -> Device:
    return choose_device(choice, cuda_found=torch.cuda.is_available(), library="torch")
