name: specmmd
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - make
  - pip
  # The library
  - jinja2>=3.1
  - matplotlib-base>=3.10
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.2
  - pyarrow>=16
  - python-calamine>=0.2
  - scipy>=1.15
  - threadpoolctl>=3.2
  - tqdm>=4.64
  # The workflow
  - ipykernel
  - jupyterlab
  - pillow
  - pydantic>=2.7
  - pyyaml
  - scikit-learn>=1.4
  # All of MNIST, without the CUDA build that PyPI's torchvision brings
  - pytorch-cpu
  - torchvision=*=cpu*
  # Snakemake and CleverCSV are not on conda-forge, so pip adds them and whatever else is still missing.
  - pip:
      - --editable .[workflow,dev]
variables:
  SPECMMD_PYTHON: python
