# OpenLDAP. The tests start their own server, so Debian's is not left running.
if [[ ! -x /usr/sbin/slapd ]]; then
  provide_packages slapd
  service slapd stop || true
fi

# MongoDB. conda-forge has it for x86 alone, so other machines run it under qemu.
provide_mongod() {
  local prefix="$tools/mongodb-x86" cross=/usr/x86_64-linux-gnu
  if [[ ! -x $prefix/bin/mongod ]]; then
    micromamba create --yes --quiet --prefix "$prefix" --platform linux-64 --channel conda-forge "mongodb=6.0"
  fi
  export MONGOD="$prefix/bin/mongod"
  if [[ $(uname -m) != x86_64 ]]; then
    provide_packages qemu-user libc6-amd64-cross libstdc++6-amd64-cross
    MONGOD="$tools/mongod-emulated"
    printf '#!/usr/bin/env bash\nexec qemu-x86_64 -L %q -E LD_LIBRARY_PATH=%q %q "$@"\n' \
      "$cross" "$prefix/lib:$cross/lib" "$prefix/bin/mongod" >"$MONGOD"
    chmod +x "$MONGOD"
  fi
}

if [[ ! -x ${MONGOD:-} ]]; then
  provide_mongod
fi
