# The conda route:  conda env create -f environment.yml && conda activate recbook && recbook build
name: recbook
channels: [conda-forge]
dependencies:
  - python=3.11
  - gensim>=4.4
  - ipykernel
  - joblib>=1.5
  - jupyter-book>=1.0.4,<2
  - jupyterlab
  - matplotlib-base
  - nodejs
  - numpy>=2
  - pandas>=3
  - papermill>=2.7
  - pooch
  - pytorch-cpu>=2.6
  - pyarrow
  - pydantic>=2.10
  - scikit-learn
  - scipy>=1.17
  - sphinx-book-theme<1.2
  - threadpoolctl
  - tqdm
  - pip
  - pip:
      # This also brings what pip supplies: implicit, the workbook reader and the offline MathJax.
      - --editable .
