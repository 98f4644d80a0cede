# To enrol, add homepage, main_repo and primary_contact. The sanitizers and engines are those that
# tools/engines runs.
language: c++
base_os_version: ubuntu-24-04
sanitizers:
  - address
  - undefined
fuzzing_engines:
  - libfuzzer
  - afl
