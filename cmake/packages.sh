# shellcheck shell=bash disable=SC2034  # The lists are for the scripts that source this file.
# The Debian packages that each job needs, and a way to install those that are missing.

program_packages=(g++ cmake ninja-build boost libfmt-dev libtomlplusplus-dev nlohmann-json3-dev libcli11-dev
  libxxhash-dev libcctz-dev zlib1g-dev libmimalloc-dev)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev)
benchmark_packages=(libbenchmark-dev python3-simpy3)
client_packages=(libpq-dev librabbitmq-dev librdkafka-dev libpg-query-dev libprotobuf-c-dev libcpp-httplib-dev libssl-dev libbrotli-dev
  libsnappy-dev liblz4-dev libzstd-dev libyaml-cpp-dev libmariadb-dev pkgconf)
# For the Python example that `drill` is shown on.
example_packages=(postgresql-client python3-psycopg2 python3-pika)
# For the shop example, and its Kafka.
shop_packages=(python3-confluent-kafka has:npm:npm has:java:default-jre-headless has:mvn:maven)
# For the programs in other languages that the slow tests drill. A word that begins with "has:" names a command, which
# may come from anywhere, and then the package that has it.
language_packages=(has:npm:npm has:go:golang-go has:javac:default-jdk-headless libpostgresql-jdbc-java
  has:mvn:maven librabbitmq-client-java libhikaricp-java libslf4j-java python3-confluent-kafka python3-psycopg python3-asyncpg
  python3-boto3 python3-venv kcat curl)
redis_packages=(libhiredis-dev redis-server)
mpi_packages=(libopenmpi-dev openmpi-bin libcereal-dev)
server_packages=(postgresql rabbitmq-server)
# For the tests of drills on MySQL and Redis.
more_server_packages=(mariadb-server python3-pymysql python3-redis)
lint_packages=(git clang-tidy-16 clang-tools-16 clang-format-16 shellcheck flake8 mypy python3-typeshed checkstyle)
# What tests use if it is there, and what builds the Debian package.
optional_packages=(chromium dpkg-dev file)

has_boost_1_81() {
  printf '#include <boost/version.hpp>\n#if BOOST_VERSION < 108100\n#error\n#endif\n' |
    "${CXX:-g++}" -E -x c++ - >/dev/null 2>&1
}

is_installed() {
  if [[ $1 == boost ]]; then
    has_boost_1_81
  elif [[ $1 == has:* ]]; then
    command -v "$(cut -d: -f2 <<<"$1")" >/dev/null
  else
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
  fi
}

install_missing() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    # Nothing here can tell what is installed; CMake names whatever it cannot find.
    [[ -f ${build:-}/build.ninja ]] || echo "lab: no apt here; install your system's equivalents of: $* (Boost 1.81 or later)" >&2
    return 0
  fi
  for package in "$@"; do
    is_installed "$package" || missing+=("${package##*:}")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "lab: as root, install: ${missing[*]/#boost/libboost1.81-dev}" >&2; exit 2; }
    as_root=(sudo)
  fi
  echo "lab: installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  # Debian 12's default Boost is too old; in later releases the default will do.
  local boost=libboost-dev
  [[ -z $(apt-cache search --names-only '^libboost1\.81-dev$') ]] || boost=libboost1.81-dev
  missing=("${missing[@]/#boost/$boost}")
  if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-remove \
    "${missing[@]}" >&2; then
    echo "lab: could not install ${missing[*]}." >&2
    echo "lab: it never removes a package; if an older Boost is in the way, run: sudo apt-get install $boost" >&2
    exit 2
  fi
}
