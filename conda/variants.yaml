# The package runs with this glibc or a later one. RHEL 8 has it.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]

# The newest Python may have no cftime yet. --variant python=3.12 chooses another, from 3.11 on.
python: ["3.13"]
