format: jb-book
root: book/index
parts:
  - caption: FairGap
    numbered: false
    chapters:
      - file: notebooks/01_probes
      - file: notebooks/02_extraction
      - file: notebooks/03_obs_ibs
      - file: notebooks/04_quadrants
