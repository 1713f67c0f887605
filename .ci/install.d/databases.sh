# PostgreSQL and MariaDB. The tests start their own servers, so Debian's is not left running.
provide_packages mariadb-server-core mariadb-client-core util-linux
if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
  provide_packages postgresql
  service postgresql stop
fi
