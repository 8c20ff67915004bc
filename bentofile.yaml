# The CPU image. It holds no model: mount one, and name it in INTENTRY_MODEL.
name: intentry
service: intentry_service.service:service
description: "file: README.md"
include: [/pyproject.toml, /README.md, /LICENSE, /core/, /training/, /service/, /cli/]
exclude: [__pycache__/]
docker:
  system_packages: [curl] # for the weekly CronJob
python:
  packages: ["intentry[cpu,train] @ file:."] # `train` lets the worker retrain
envs:
  - { name: BENTOML_DO_NOT_TRACK, value: "True" }
  - { name: UV_TORCH_BACKEND, value: cpu }
