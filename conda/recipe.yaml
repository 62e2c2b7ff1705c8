# The conda package, for rattler-build. docs/install.md says how to build it.
package:
  name: hsbdiag
  version: 0.1.0 # This is the version in pyproject.toml.

source:
  path: ..

build:
  number: 0
  skip: not linux
  script:
    file: build.sh

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - git
    - go-cgo >=1.26
    - make
    - pkg-config
  host:
    - hdf5
    - libdeflate
    - libnetcdf
    - python
    - zlib # The pkg-config files of the other libraries ask for it.
  run:
    - cftime
    - numpy
    - python
    - xarray

tests:
  - script:
      - hsbdiag doctor
      - hsbdiag demo conserving
      - hsbdiag check conserving
      - python -c "import hsbdiag; assert hsbdiag.check('conserving').verdict == 'pass'"

about:
  summary: Heat, salt and volume budgets of ocean models
  license: BSD-3-Clause
  license_file:
    - LICENSE
    - notices/
