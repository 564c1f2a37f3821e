channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - "anywidget==0.11.0"
      - "bqplot==0.13.1"
      - "formulaic==1.2.2"
      - "ipywidgets==8.1.9"
      - "markupsafe==3.0.4"
      - "matplotlib==3.11.2"
      - "numpy==2.4.6"
      - "pandas==3.1.2"
      - "scikit-learn==1.9.1"
      - "scipy==1.17.1"
      - "statsmodels==0.15.0"
      - "threadpoolctl==3.8.0"
      - "../"
