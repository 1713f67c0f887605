# JDKs 8, 11 and 21. conda-forge has them for x86 alone, so other machines run them under qemu.

# Exports JDKn_HOME: a folder that looks like a JDK, whose java starts the x86 one in the emulator.
provide_emulated_jdk() {
  local version=$1 prefix="$tools/jdk$1-x86" home="$tools/jdk$1-emulated" cross=/usr/x86_64-linux-gnu java
  provide_packages qemu-user libc6-amd64-cross libstdc++6-amd64-cross
  if [[ ! -e $prefix/bin/java ]]; then
    micromamba create --yes --quiet --prefix "$prefix" --platform linux-64 --channel conda-forge "openjdk=$version"
  fi
  java=$(realpath "$prefix/bin/java")
  mkdir -p "$home/bin"
  echo "JAVA_VERSION=\"$version\"" >"$home/release"
  printf '#!/usr/bin/env bash\nexec qemu-x86_64 -L %q -E LD_LIBRARY_PATH=%q %q "$@"\n' \
    "$cross" "$cross/lib" "$java" >"$home/bin/java"
  chmod +x "$home/bin/java"
  export "JDK${version}_HOME=$home"
}

provide_older_jdk() {
  local variable="JDK$1_HOME" home
  for home in "${!variable:-}" /usr/lib/jvm/*; do
    if [[ -n $home ]] && is_jdk "$1" "$home"; then
      export "$variable=$home"
      return
    fi
  done
  if [[ $(uname -m) == x86_64 ]]; then
    provide_jdk "$1"
  else
    provide_emulated_jdk "$1"
  fi
}

provide_older_jdk 8
provide_older_jdk 11
provide_older_jdk 21
