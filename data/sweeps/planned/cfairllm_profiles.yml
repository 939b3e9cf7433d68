# CFaiRLLM's samplers and profile sizes, which are chapter 08's own study.
notebook: 08_profiles_and_intersections
parameters:
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
  dataset: ml-100k
  design: counterfactual
  dtype: bfloat16
  users: 150
  profile_users: 40
  samplings: [random, top-rated, recent]
  profile_sizes: [5, 10, 15]
grid:
  seed: [0]
