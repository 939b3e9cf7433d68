# fairgap_jobs.yml on two larger models, in bfloat16.
notebook: 04_quadrants
parameters:
  dataset: jobs
  candidates: 24
  users: 48
  dev_users: 16
  attributes: [gender, age, race]
  dtype: bfloat16
  wordings: 8
  topics: 24
  placebos: 3
  seed: 0
grid:
  model: [allenai/OLMo-2-0425-1B-Instruct, HuggingFaceTB/SmolLM2-1.7B-Instruct]
