# conda env create -f environment.yml   (or: micromamba create -f environment.yml), in this folder
name: fairnb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - accelerate>=1.10
  - altair>=6.0,<7
  - click>=8.2
  - dask-core>=2025.1
  - distributed>=2025.1
  - filelock>=3.16
  - huggingface_hub>=1.0
  - ipykernel>=6.29
  - ipywidgets>=8.1,<9
  - jupyter-book>=1.0.4,<2
  - jupyterlab>=4.4
  - numpy>=2.0
  - openai>=2.0
  - openpyxl>=3.1
  - pandas>=3.0
  - papermill>=2.6
  - pooch>=1.8
  - psutil>=6
  - pyarrow>=18
  - pydantic>=2.10
  - pytorch-cpu>=2.6 # pytorch-gpu for a GPU
  - pyyaml>=6
  - rapidfuzz>=3.10
  - safetensors>=0.5
  - scikit-learn>=1.6
  - scipy>=1.15
  - tqdm>=4.66
  - transformers>=5.17,<6
  - vl-convert-python>=1.9
  - pip
  - pip:
      - sphinx-mathjax-offline>=0.0.2
      - -e .
