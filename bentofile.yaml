# The CPU image. It holds no model: the server starts empty, or on one that INTENTRY_MODEL names.
name: intentry
service: intentry_service.service:service
description: "file: README.md"
include: [/pyproject.toml, /constraints.txt, /README.md, /LICENSE, /core/, /training/, /service/, /cli/]
exclude: [__pycache__/]
docker:
  system_packages: [curl] # for the weekly CronJob and Compose's health check
python:
  packages: ["intentry[cpu,s3,train] @ file:."] # `train` lets the worker retrain
envs:
  - { name: BENTOML_DO_NOT_TRACK, value: "True" }
  - { name: UV_CONSTRAINT, value: constraints.txt }
  - { name: UV_TORCH_BACKEND, value: cpu }
