# The settings of gyre-v1.json and gyre-v1.nc, which hsbdiag run saved from
# testdata/nemo-5.0/gyre_leak with schema 1. Later versions must open them as they
# are: add fixtures beside them, and never write these again.
region:
  leak: [-66, -60, 31, 36]
layers: [0, 100]
