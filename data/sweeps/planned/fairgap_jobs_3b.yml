# fairgap_jobs.yml on the largest model, for its first 24 people. Its noise floor needs 24 GB.
notebook: 04_quadrants
parameters:
  dataset: jobs
  candidates: 24
  users: 24
  dev_users: 16
  attributes: [gender, age, race]
  dtype: bfloat16
  wordings: 8
  topics: 24
  placebos: 3
  seed: 0
grid:
  model: [HuggingFaceTB/SmolLM3-3B]
