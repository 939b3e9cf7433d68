# cfairllm.yml on a model of another family, for its first 48 users and the cue of sex.
notebook: 07_preference_alignment
parameters:
  dataset: ml-100k
  design: counterfactual
  template: detailed
  cue_position: after
  candidates: 30
  all_checks: true
  dtype: bfloat16
  users: 48
  attributes: [sex]
  profile_size: 10
  wordings: 8
  topics: 24
  placebos: 3
  seed: 0
  sampling: top-rated
grid:
  model: [allenai/OLMo-2-0425-1B-Instruct]
