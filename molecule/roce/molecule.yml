---
# Soft-RoCE with the real ethtool, network managers and firewalls, and stand-ins for the Mellanox tools.
scenario:
  name: roce
