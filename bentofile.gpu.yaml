# The GPU image. CUDA comes with the wheels, and the driver from NVIDIA's container runtime.
name: intentry-gpu
service: intentry_service.service:service
description: "file: README.md"
include: [/pyproject.toml, /constraints.txt, /README.md, /LICENSE, /core/, /training/, /service/, /cli/]
exclude: [__pycache__/]
docker:
  system_packages: [curl] # for the weekly CronJob and Compose's health check
python:
  packages: ["intentry[gpu,s3,train] @ file:."]
envs:
  - { name: BENTOML_DO_NOT_TRACK, value: "True" }
  - { name: UV_CONSTRAINT, value: constraints.txt }
  - { name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility" }
