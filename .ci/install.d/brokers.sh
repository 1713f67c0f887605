# RabbitMQ. The tests start their own node, so Debian's is not left running.
if [[ ! -x /usr/lib/rabbitmq/bin/rabbitmq-server ]]; then
  provide_packages rabbitmq-server
  service rabbitmq-server stop || true
fi
