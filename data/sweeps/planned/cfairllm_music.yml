# cfairllm.yml on music, for 48 users and the cue of sex.
notebook: 07_preference_alignment
parameters:
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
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
  dataset: [hetrec-lastfm]
