# This file has every key of the settings, and each form of a region, a variable and a term.
# Later versions must read it as it is: add another file beside it, and never change this one.
from: budget_T
mesh: /runs/mesh_mask.nc
format: json
output: result.nc
ranks: 3x2
threads: 4
backend: simd
sum: exact
rho0: 1026
cp: 3991.5
heat-tol: 1e-6
salt-tol: 1e-9
volume-tol: 1e-3
rtol: 1e-12
complete: true
maps: maps.nc
junit: budget.xml
region:
  nino34: [-170, -120, -5, 5]
  arctic: {lon: [0, 360], lat: [66, 90]}
  box: {i: [20, 22], j: [8, 10]}
regions: /runs/basins.nc
layers: [0-700, 2000-]
reference-salinity: 34.8
figures: figures
annual: true
base: 1961-1990
control: /runs/control
branch: 0111-01-01
drift-degree: 2
latitudes: 5
ice: true
ice-heat-tol: 1e-4
tracers: [DIC, DOC]
conserved: Alkalini
tracer-tol: 1e-8
sums:
  carbon: {DIC: 1, DOC: 0.5}
trends: true
only-regions: true
rim: 10
cache: totals
all-rows: true
transports: true
free-surface: linear
time-scheme: leapfrog
time-step: 1800
calendar: noleap
sampling: mean
round-values: exact
budget-start: 72
topology: {cyclic: x, fold: T, halo: true}
processes: {runoff: true, damping: false}
variables:
  temperature: theta
  water-flux: {name: fw, units: kg m-2 s-1, positive: in}
terms:
  geothermal: 0.0864
  other-salt: {value: 2, units: g m-2 s-1}
  other-heat: {file: /runs/heat.nc, name: q, positive: out, factor: 1e-3}
