"""From an xarray Dataset to a verdict and a figure of the heat that each layer has gained.

usage: heat_by_layer.py FILE.nc FIGURE.png
"""

import sys

import matplotlib.pyplot as plt
import xarray as xr

import hsbdiag

ocean = xr.open_dataset(sys.argv[1])
print(hsbdiag.check(ocean).verdict)

budget = hsbdiag.run(ocean, layers=[0, 100, 300])
budget["heat_change_J"].plot.line(x="year", hue="layer", marker="o")
plt.savefig(sys.argv[2], bbox_inches="tight")
