# OpenLDAP. The tests start their own server, so Debian's is not left running.
if [[ ! -x /usr/sbin/slapd ]]; then
  provide_packages slapd
  service slapd stop || true
fi
