#!/usr/bin/env bash
# The wheel installs into a fresh environment, and passes tests/python with the newest and the oldest Triton.
# shellcheck source=tests/release/installed.sh
source "$(dirname "$0")/installed.sh"

cpack --config "$BUILD_FOLDER/CPackConfig.cmake" -G TGZ -B packages
wheel=$(python3 "$source_folder/packaging/wheel_backend.py" packages/regpress-*.tar.gz packages)
cp -r "$source_folder/tests/python" tests

make_environment python newest
newest/bin/pip install --quiet --no-index "$wheel"
check_libraries "$(echo newest/lib/python*/site-packages/regpress/native)"
prints '50% at 64 registers' 0 env -i PATH=/nonexistent newest/bin/regpress "$source_folder/examples/version_regression.cubin"
check_readme_example newest
EXAMPLES=$source_folder/examples in_environment python newest -m pytest --quiet tests

make_environment python-oldest oldest
oldest/bin/pip install --quiet --no-index "$wheel"
in_environment python-oldest oldest -m pytest --quiet tests/test_{triton,block_sizes,gluon}.py -k 'not doubt and not words and not search and not alone'
