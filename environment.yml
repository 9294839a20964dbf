name: specmmd
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - make
  - pip
  # The library
  - numba>=0.61
  - numpy>=2.0
  - threadpoolctl>=3.2
  # The workflow
  - ipykernel
  - jinja2
  - jupyterlab
  - matplotlib-base>=3.10
  - pandas>=2.2
  - pillow
  - pydantic>=2.7
  - pyyaml
  - scipy>=1.15
  - tqdm
  # All of MNIST, without the CUDA build that PyPI's torchvision brings
  - pytorch-cpu
  - torchvision=*=cpu*
  # Snakemake is not on conda-forge, so pip adds it and whatever else is still missing.
  - pip:
      - --editable .[workflow,dev,benchmark]
variables:
  SPECMMD_PYTHON: python
