# The server that fleet-wide rate limits go through. Tests start their own.
provide_packages redis-server
