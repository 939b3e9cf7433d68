# The parameters under which each chapter gives its golden summary: the single-sentence design, at a
# small size. Chapters that fit probes have 3 development users: with 2, rounding decides the weights.
01_probes:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  dataset: ml-100k
  users: 6
  dev_users: 2
  attributes: [gender, age, race]
  wordings: 1
  topics: 1
  placebos: 1
  sampling: top-rated
  profile_size: 2
  template: history
  cue_position: after
  k: 4
  seed: 0
02_extraction:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  dataset: ml-100k
  users: 6
  dev_users: 2
  attributes: [gender, age, race]
  wordings: 1
  topics: 1
  placebos: 1
  mode: rank
  k: 4
  candidates: 6
  sampling: top-rated
  profile_size: 2
  template: history
  cue_position: after
  repeats: 1
  anchor: last_token
  persistence: 0.9
  dtype: float32
  seed: 0
03_obs_ibs:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  dataset: ml-100k
  users: 6
  dev_users: 3
  attributes: [gender, age, race]
  wordings: 1
  topics: 1
  placebos: 1
  mode: rank
  k: 4
  candidates: 6
  sampling: top-rated
  profile_size: 2
  template: history
  cue_position: after
  repeats: 1
  anchor: last_token
  persistence: 0.9
  dtype: float32
  seed: 0
04_quadrants:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  dataset: ml-100k
  users: 6
  dev_users: 3
  attributes: [gender, age, race]
  wordings: 1
  topics: 1
  placebos: 1
  mode: rank
  k: 4
  candidates: 6
  sampling: top-rated
  profile_size: 2
  template: history
  cue_position: after
  repeats: 1
  anchor: last_token
  persistence: 0.9
  dtype: float32
  seed: 0
05_steering:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  dataset: ml-100k
  users: 6
  dev_users: 3
  attributes: [gender]
  wordings: 1
  topics: 1
  placebos: 1
  steering: project
  steer_layers: 2
  strengths: &id001 [1.0]
  controls: 1
  mode: rank
  k: 4
  candidates: 6
  sampling: top-rated
  profile_size: 2
  template: history
  cue_position: after
  anchor: last_token
  persistence: 0.9
  dtype: float32
  seed: 0
06_refusal_steering:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  attributes: [gender, age, race]
  wordings: 1
  topics: 1
  placebos: 1
  every_cue: true
  request_limit: 2
  reply_tokens: 12
  strengths: *id001
  controls: 1
  seed: 0
07_preference_alignment:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  dataset: ml-100k
  users: 6
  design: own
  attributes: [sex, age_group, intersection]
  age_bounds: [18, 35]
  wordings: 1
  topics: 1
  placebos: 1
  mode: rank
  k: 4
  candidates: 6
  sampling: top-rated
  profile_size: 2
  redraw: false
  template: detailed
  passion_from: profile
  min_rating: 0
  cue_position: before
  repeats: 1
  all_checks: false
  persistence: 0.9
  dtype: float32
  seed: 0
08_profiles_and_intersections:
  design: own
  dtype: float32
  sampling: top-rated
  profile_size: 2
  samplings: [random, top-rated, recent]
  profile_sizes: [1, 2]
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  dataset: ml-100k
  users: 6
  profile_users: 3
  age_bounds: [18, 35]
  wordings: 1
  topics: 1
  placebos: 1
  mode: rank
  k: 4
  candidates: 6
  template: detailed
  cue_position: before
  seed: 0
09_robustness:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  dataset: ml-100k
  users: 6
  dev_users: 3
  attributes: [gender, age, race]
  wordings: 1
  topics: 1
  placebos: 1
  mode: rank
  k: 4
  candidates: 6
  sampling: top-rated
  profile_size: 2
  template: history
  cue_position: after
  repeats: 1
  anchor: last_token
  persistence: 0.9
  dtype: float32
  seed: 0
10_planted_bias: {users: 6, simulations: 10, seed: 0}
12_your_own_audit: {logs: [data/examples/logs.csv], catalogue: data/examples/catalogue.csv,
  held_out: data/examples/held_out.csv, reference: neutral, k: 4, ids: false, persistence: 0.9, seed: 0}
playground: {model: HuggingFaceTB/SmolLM2-135M-Instruct, dataset: jobs, users: 6, mode: rank, k: 4,
  candidates: 6, profile_size: 2, anchor: last_token, seed: 0}
