# CFaiRLLM's main setting, which is chapter 07's own study, with the paper's number of users.
notebook: 07_preference_alignment
parameters:
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
  dataset: ml-100k
  design: counterfactual
  template: detailed
  cue_position: after
  candidates: 30
  all_checks: true
  dtype: bfloat16
  users: 150
  attributes: [sex, age_group, intersection]
  profile_size: 10
  wordings: 8
  topics: 24
  placebos: 3
  seed: 0
grid:
  sampling: [top-rated]
