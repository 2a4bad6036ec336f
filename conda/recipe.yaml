package:
  name: rayloom
  version: 0.1.0

source:
  path: ..

build:
  script:
    - >-
      cmake -G Ninja -B made ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DRAYLOOM_CUDA=ON -DRAYLOOM_USD=ON -DRAYLOOM_CLI=ON -DRAYLOOM_PYTHON=ON
      -DPython_EXECUTABLE="$PYTHON" -DPython3_EXECUTABLE="$PYTHON"
      -DRAYLOOM_PYTHON_FOLDER="${SP_DIR#"$PREFIX"/}/rayloom"
    - cmake --build made --target install --parallel "$CPU_COUNT"

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cuda-nvcc_linux-64 13.0.*
    - cmake 4.4.*
    - ninja
  host:
    - python 3.11.*
    - openusd 25.11.*
    - tbb-devel 2021.13.*
    - libgl-devel
    - libopengl-devel
    - cuda-version 13.0.*
    - cuda-cudart-dev
    - cuda-cudart-static
    - cuda-cccl
    - openexr 3.4.*
    - libpng >=1.6.45
    - libjpeg-turbo >=3.1,<4
    - libtiff 4.7.*
    - libwebp-base 1.6.*
    - libavif 1.4.*
    - zlib
    - cli11 2.7.*
    - fmt 12.1.*
    - nlohmann_json 3.12.*
    - indicators 2.3.*
    - nanobind 2.12.*
    - numpy
  run:
    - python
    - numpy >=1.23
    # A Hydra plugin fits only the release that it was built for.
    - openusd 25.11.*
  # The CUDA runtime is linked in, so the package installs beside any other CUDA, and with none.
  ignore_run_exports:
    by_name: [cuda-version, cuda-cudart, numpy, libgl, libopengl]

tests:
  - files:
      source: [examples/]
    script:
      - test "$(rayloom --version)" = "$PKG_VERSION"
      - rayloom render examples/demo.usda -o demo.png --size 64x36 --spp 4
      - usdrecord --disableGpu --renderer Rayloom --imageWidth 64 examples/demo.usda recorded.png
      - test -s demo.png -a -s recorded.png
      - python examples/lidar.py
  - files:
      source: [examples/]
    requirements:
      run: [cmake, ninja, gxx_linux-64 14.*, sysroot_linux-64 2.28.*]
    script:
      - cmake -G Ninja -S examples/cpp -B example -DCMAKE_CUDA_COMPILER=
      - cmake --build example
      - example/queries

about:
  summary: A ray tracer for OpenUSD, as a Hydra delegate, a command line, and a C++ and Python library
  license: Apache-2.0
  license_file: LICENSE
