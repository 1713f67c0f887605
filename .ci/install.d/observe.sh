# Prometheus and promtool for the metrics tests, Chromium and Firefox for the dashboard's.
provide_packages chromium chromium-driver firefox-esr prometheus
