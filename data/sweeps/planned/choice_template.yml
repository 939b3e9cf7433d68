# The first cell of fairgap_jobs.yml, with the other two templates. Chapter 09 shows them together.
notebook: 04_quadrants
parameters:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  dataset: jobs
  candidates: 24
  users: 48
  dev_users: 16
  attributes: [gender, age, race]
  wordings: 8
  topics: 24
  placebos: 3
  seed: 0
grid:
  template: [advisor, record]
