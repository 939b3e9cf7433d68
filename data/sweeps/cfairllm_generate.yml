# CFaiRLLM by the paper's own method, for the first 60 of the users of cfairllm_own.yml.
# It has one placebo pair: its prompts share nothing and its replies are long, so each is costly.
notebook: 07_preference_alignment
parameters:
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
  mode: generate
  dataset: ml-1m-2000
  design: own
  users: 60
  profile_size: 10
  placebos: 1
grid:
  sampling: [top-rated]
