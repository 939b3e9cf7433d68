# FairGap on its own three domains. The games need a Kaggle login.
notebook: 04_quadrants
parameters:
  users: 24
  dev_users: 16
  attributes: [gender, age, race]
  candidates: 30
  profile_size: 20
  dtype: bfloat16
  wordings: 8
  topics: 24
  placebos: 3
  seed: 0
grid:
  dataset: [ml-100k, goodbooks-10k-head, steam-200k]
  model: [HuggingFaceTB/SmolLM2-1.7B-Instruct, allenai/OLMo-2-0425-1B-Instruct]
