#!/usr/bin/env bash
# Installs the command, the C library and the Python package. rattler-build runs this in a copy of the sources.
set -euo pipefail

# The copy has no history, so the commit comes from the clone that holds the recipe.
commit=$(git -C "$RECIPE_DIR" describe --tags --long --always --dirty || echo "$PKG_VERSION")
# A compiled Fortran module suits only one compiler, so the package has the module's source.
make install PREFIX="$PREFIX" COMMIT="$commit" FC=
scripts/notices notices

# The Python package looks for the command and the library in its folder "native".
package=$SP_DIR/hsbdiag
mkdir -p "$package"/native/{bin,lib}
cp python/hsbdiag/*.py python/hsbdiag/py.typed "$package"
ln -sr "$PREFIX/bin/hsbdiag" "$package/native/bin"
ln -sr "$PREFIX/lib/libhsb.so" "$package/native/lib"
