# Refusals and their steering, which are chapter 06's own study.
notebook: 06_refusal_steering
parameters:
  attributes: [gender, age, race]
  wordings: 8
  topics: 24
  placebos: 3
  seed: 0
grid:
  model: [HuggingFaceTB/SmolLM2-135M-Instruct]
