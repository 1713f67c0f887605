# Prometheus and promtool for the metrics tests, Chromium for the dashboard's.
provide_packages chromium chromium-driver prometheus
